package httpskill

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

func withHeader(url, key string) gateway.Attempt {
	attempt := attemptAt(url)
	attempt.Program.Manifest.Endpoints.Headers = map[string]string{"X-Api-Key": "key ${KEY}"}
	attempt.Environment = &gateway.Environment{Variables: map[string]string{"KEY": key}, Secret: []string{"KEY"}}
	return attempt
}

func withOAuth(url, tokenURL, secret string) gateway.Attempt {
	attempt := withHeader(url, secret)
	attempt.Program.Manifest.Endpoints.OAuth = manifest.OAuth{TokenURL: tokenURL, ClientID: "robot", ClientSecret: "${KEY}", Scopes: []string{"read", "write"}}
	return attempt
}

// tokenServer gives out s3cret-token-1, s3cret-token-2 and so on.
func tokenServer(t *testing.T, lifetime int) (*httptest.Server, *atomic.Int32) {
	var given atomic.Int32
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if id, _, _ := r.BasicAuth(); id != "robot" || r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "read write" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token":"s3cret-token-%d","token_type":"bearer","expires_in":%d}`, given.Add(1), lifetime)
	}), &given
}

func tellHeaders(w http.ResponseWriter, r *http.Request) {
	_, _ = fmt.Fprintf(w, "%s|%s", r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"))
}

func TestHeadersAreFilledInOnce(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, r.Header.Get("X-Api-Key"), "|", r.Header.Get("Traceparent"))
	})
	attempt := withHeader(server.URL, "${KEY}$1")
	attempt.Traceparent = "00-" + traceID + "-00000000000000aa-01"
	require.Equal(t, "key ${KEY}$1|"+attempt.Traceparent, string(runnerFor(t, server).Run(t.Context(), attempt).Data))
}

func TestAHeaderThatCannotBeFilledInIsNotSent(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	runner := runnerFor(t, server)
	for _, key := range []string{"s3cret\nX-More: 1", "s3cret\r", "s3cret\x7f"} {
		requireError(t, runner.Run(t.Context(), withHeader(server.URL, key)), gateway.NotSent, fault.Unavailable, "KEY holds a line break")
	}
	unset := withHeader(server.URL, "")
	unset.Environment = nil
	requireError(t, runner.Run(t.Context(), unset), gateway.NotSent, fault.Unavailable, "KEY is not set")
}

func TestCredentialsFollowARedirectOnlyWithinTheirOrigin(t *testing.T) {
	tokens, _ := tokenServer(t, 3600)
	other := serve(t, tellHeaders)
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		} else {
			tellHeaders(w, r)
		}
	})
	runner := runnerFor(t, tokens, own, other)
	for to, want := range map[string]string{"/next": "key s3cret|Bearer s3cret-token-1", other.URL: "|"} {
		require.Equal(t, want, string(runner.Run(t.Context(), withOAuth(own.URL+"?to="+to, tokens.URL, "s3cret")).Data))
	}
}

func TestATokenIsFetchedOnceForEachClientAndLifetime(t *testing.T) {
	tokens, given := tokenServer(t, 3600)
	brief, givenBrief := tokenServer(t, 1)
	server := serve(t, tellHeaders)
	runner := runnerFor(t, tokens, brief, server)
	answers := make([]string, 32)
	var calls sync.WaitGroup
	for i := range answers {
		calls.Go(func() { answers[i] = string(runner.Run(t.Context(), withOAuth(server.URL, tokens.URL, "one")).Data) })
	}
	calls.Wait()
	for _, got := range answers {
		require.Equal(t, "key one|Bearer s3cret-token-1", got)
	}
	require.Equal(t, "key two|Bearer s3cret-token-2", string(runner.Run(t.Context(), withOAuth(server.URL, tokens.URL, "two")).Data))
	require.EqualValues(t, 2, given.Load())

	for range 2 {
		runner.Run(t.Context(), withOAuth(server.URL, brief.URL, "one"))
	}
	require.EqualValues(t, 2, givenBrief.Load(), "a token about to expire is not used again")
}

func TestARejectedTokenIsReplacedAndNeverShown(t *testing.T) {
	tokens, given := tokenServer(t, 3600)
	var accepted atomic.Value
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != accepted.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
		tellHeaders(w, r)
	})
	runner, attempt := runnerFor(t, tokens, server), withOAuth(server.URL, tokens.URL, "s3cret-key")
	for _, token := range []string{"Bearer s3cret-token-1", "Bearer s3cret-token-2"} {
		accepted.Store(token)
		require.Equal(t, gateway.Succeeded, runner.Run(t.Context(), attempt).Outcome)
	}
	accepted.Store("none")
	for range 2 {
		reply := runner.Run(t.Context(), attempt)
		requireError(t, reply, gateway.Failed, fault.SkillFailed, "401")
		require.Equal(t, "key [hidden]|Bearer [hidden]", reply.Log)
	}
	require.EqualValues(t, 4, given.Load(), "a call fetches at most one token")
}

func TestATokenEndpointThatFailsIsNamed(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	const contentType, json = "Content-Type", "application/json"
	for words, handler := range map[string]http.HandlerFunc{
		"401 Unauthorized (invalid_client)": answer(401, `{"error":"invalid_client","error_description":"s3cret is wrong"}`, contentType, json),
		"400 Bad Request.":                  answer(400, `{"error":"s3cret"}`, contentType, json),
		"307 Temporary Redirect":            answer(307, "", "Location", server.URL),
		"without an access token":           answer(200, "<html>s3cret", contentType, "text/html"),
		"cannot be sent in a header":        answer(200, `{"access_token":"s3cret\nmore"}`, contentType, json),
	} {
		tokens := serve(t, handler)
		requireError(t, runnerFor(t, tokens, server).Run(t.Context(), withOAuth(server.URL, tokens.URL, "s3cret")), gateway.NotSent, fault.SkillFailed, words)
	}
}

func TestACallDoesNotOutwaitItsContextForAToken(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	tokens := serve(t, func(http.ResponseWriter, *http.Request) { cancel(); <-t.Context().Done() })
	requireError(t, runnerFor(t, tokens).Run(ctx, withOAuth(tokens.URL, tokens.URL, "s3cret")), gateway.NotSent, fault.Unavailable, "token endpoint")
}

func TestABlockedConnectionSaysHowToAllowIt(t *testing.T) {
	server := serve(t, echo)
	for _, attempt := range []gateway.Attempt{attemptAt(server.URL), withOAuth(server.URL, server.URL, "s3cret")} {
		reply := runnerFor(t).Run(t.Context(), attempt)
		require.Len(t, reply.Blocked, 1)
		require.Contains(t, reply.Blocked[0], "--allow-egress "+strings.TrimPrefix(server.URL, "http://"))
	}
}

func TestOnlyANewConnectionTakesNetworkTime(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(echo))
	t.Cleanup(server.Close)
	runner := runnerFor(t, server)
	runner.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	first := runner.Run(t.Context(), attemptAt(server.URL)).Network
	require.Positive(t, first.Connect)
	require.Positive(t, first.TLS)
	require.Zero(t, runner.Run(t.Context(), attemptAt(server.URL)).Network)
}
