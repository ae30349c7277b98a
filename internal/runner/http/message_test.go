package httpskill

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

func described(address string, request manifest.Request, input string) gateway.Attempt {
	attempt := attemptAt(address)
	attempt.Program.Manifest.Endpoints.Request, attempt.Input = &request, []byte(input)
	return attempt
}

func TestAValueNeverLeavesItsPlace(t *testing.T) {
	arrived := make(chan *http.Request, 1)
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) { arrived <- r })
	runner := runnerFor(t, server)
	request := manifest.Request{Method: "GET", Path: "/my files/{p}/end", Parameters: []manifest.Parameter{
		{Name: "p", In: "path"}, {Name: "q", In: "query"}, {Name: "H", In: "header"}, {Name: "c", In: "cookie"},
	}}
	bits := rapid.SampledFrom([]string{"/", ".", "..", "%2F", "%", "?", "#", "&", "=", "+", ";", "\\", " ", "\r\n", "é", "a", "{p}", "${KEY}", "@"})
	rapid.Check(t, func(t *rapid.T) {
		value, place := strings.Join(rapid.SliceOfN(bits, 0, 4).Draw(t, "value"), ""), rapid.SampledFrom([]string{"p", "q", "H", "c"}).Draw(t, "place")
		values := map[string]string{"p": "x", "q": "x", "H": "x", "c": "x"}
		values[place] = value
		input, _ := json.Marshal(values)
		reply := runner.Run(t.Context(), described(server.URL+"/v1/?v=2", request, string(input)))
		if place == "p" && (value == "" || value == "." || value == "..") || place == "H" && strings.Contains(value, "\n") {
			require.Equal(t, gateway.Rejected, reply.Outcome)
			require.Equal(t, "/"+place, reply.Err.Details[0].Path)
			require.Empty(t, arrived)
			return
		}
		require.Equal(t, gateway.Succeeded, reply.Outcome, reply.Err)
		got := <-arrived
		path, _, _ := strings.Cut(got.RequestURI, "?")
		require.Len(t, strings.Split(path, "/"), 5)
		require.Equal(t, "/v1/my files/"+values["p"]+"/end", got.URL.Path)
		require.Equal(t, url.Values{"v": {"2"}, "q": {values["q"]}}, got.URL.Query())
		require.Equal(t, strings.TrimSpace(values["H"]), got.Header.Get("H"))
		require.Len(t, got.Cookies(), 1)
		cookie, _ := url.PathUnescape(got.Cookies()[0].Value)
		require.Equal(t, values["c"], cookie)
	})
}

func TestWhatCannotBeSentIsTheCallersFault(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	request := manifest.Request{
		Method: "POST", Query: map[string]string{"key": "fixed"},
		Parameters: []manifest.Parameter{{Name: "filter", In: "query"}, {Name: "ids", In: "query", Style: "pipeDelimited"}, {Name: "Tags", In: "header"}},
		Body:       &manifest.RequestBody{ContentType: manifest.MultipartType, Fields: []manifest.FormField{{Name: "file", Base64: true}}},
	}
	for input, words := range map[string]string{
		`{"filter":{"key":"mine"}}`: `key "key"`,
		`{"filter":{"ids":"1"}}`:    `key "ids"`,
		`{"filter":{"v":"3"}}`:      `key "v"`,
		`{"ids":["a|b"]}`:           `holds "|"`,
		`{"Tags":["a,b"]}`:          `holds ","`,
		`{"file":"not base64!"}`:    "/file: is sent as a file",
		`{"a\r\nX: y":"1"}`:         "control character",
	} {
		requireError(t, runnerFor(t, server).Run(t.Context(), described(server.URL+"?v=2", request, input)), gateway.Rejected, fault.InvalidInput, words)
	}
}

func TestAGetFollowsRedirectsAndKeepsItsKeyAtHome(t *testing.T) {
	away := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(r.RequestURI + r.Header.Get("Authorization"))
	})
	home := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.RawQuery != "key=s3cret":
			w.WriteHeader(http.StatusBadRequest)
		case r.URL.Path == "/old":
			http.Redirect(w, r, "/new?"+r.URL.RawQuery, http.StatusMovedPermanently)
		default:
			http.Redirect(w, r, away.URL+"/file", http.StatusFound)
		}
	})
	attempt := described(home.URL, manifest.Request{Method: "GET", Path: "/old", Query: map[string]string{"key": "s3cret"}}, "{}")
	attempt.Program.Manifest.Endpoints.Basic = manifest.Basic{Username: "s3cret"}
	require.JSONEq(t, `"/file"`, string(runnerFor(t, home, away).Run(t.Context(), attempt).Data))

	reply := runnerFor(t, home).Run(t.Context(), attempt)
	requireError(t, reply, gateway.NotSent, fault.SkillFailed, "could not be reached")
	require.NotEmpty(t, reply.Blocked)
}

func TestARequestWithNoBodyIsNotRepeatedUnlessIdempotent(t *testing.T) {
	for _, method := range []string{"DELETE", "POST", "GET"} {
		var requests atomic.Int32
		server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
			if r.ContentLength != 0 || r.Header.Get("Idempotency-Key") != "call-1" {
				t.Errorf("%s has length %d and headers %v", method, r.ContentLength, r.Header)
			}
			if requests.Add(1) > 1 {
				panic(http.ErrAbortHandler)
			}
		})
		runner, attempt := runnerFor(t, server), described(server.URL, manifest.Request{Method: method}, "{}")
		require.Equal(t, gateway.Succeeded, runner.Run(t.Context(), attempt).Outcome)
		require.Equal(t, gateway.Unknown, runner.Run(t.Context(), attempt).Outcome)
		require.EqualValues(t, 2, requests.Load(), method)
	}
}
