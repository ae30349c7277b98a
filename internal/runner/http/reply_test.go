package httpskill

import (
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		status      int
		body, words string
		code        fault.Code
	}{
		{422, `{"error_code":"NO_SUCH_CITY","message":"Unknown city"}`, "Unknown city", "NO_SUCH_CITY"},
		{404, "\uFEFF" + `{"error_code":"NOT_FOUND"}`, "NOT_FOUND", fault.NotFound},
		{400, `{"error_code":"<b>no</b>"}`, "no", defaultRefusalCode},
		{400, `{"error_code":7}`, "7", defaultRefusalCode},
		{403, "", "403 Forbidden", defaultRefusalCode},
		{409, "a\x00b\xff", "a\uFFFDb\uFFFD", defaultRefusalCode},
		{400, strings.Repeat("é", 100_000), "é…", defaultRefusalCode},
	} {
		reply := runAgainst(t, answer(c.status, c.body))
		requireError(t, reply, gateway.Refused, c.code, c.words)
		require.LessOrEqual(t, len([]rune(reply.Err.Message)), maxMessageChars+1)
	}
}

func TestFailuresShowTheirBodyOnlyToTheOwner(t *testing.T) {
	for _, status := range []int{401, 408, 429, 500, 503} {
		reply := runAgainst(t, answer(status, "stack trace"))
		requireError(t, reply, gateway.Failed, fault.SkillFailed, fmt.Sprint(status))
		require.NotContains(t, reply.Err.Message, "stack trace")
		require.Equal(t, "stack trace", reply.Log)
	}
}

func TestAnErrorPageThatRepeatsTheURLRevealsNothing(t *testing.T) {
	reply := runAgainst(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		w.WriteHeader(http.StatusNotFound)
		_, _ = fmt.Fprintln(w, "2 errors:", r.URL, r.FormValue("key"), password, r.Header.Get("Authorization"))
	})
	require.Equal(t, "2 errors: /run?[hidden] [hidden] [hidden] Basic [hidden]", reply.Err.Message)
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"7": 7 * time.Second, "": 0, "-1": 0, "soon": 0, "99999999999999999999": 24 * time.Hour,
		"Mon, 01 Jun 2026 10:01:30 GMT": 90 * time.Second, "Mon, 01 Jun 2026 09:00:00 GMT": 0,
	} {
		reply := runAgainst(t, answer(429, "", "Retry-After", value, "Date", "Mon, 01 Jun 2026 10:00:00 GMT"))
		require.Equal(t, want, reply.RetryAfter, value)
	}
}

func TestUnits(t *testing.T) {
	require.Nil(t, runAgainst(t, answer(200, "{}")).Units)
	for value, want := range map[string]int64{"3": 3, "0": 0, "4.0": 4, "99999999999999999999": math.MaxInt64} {
		require.Equal(t, &want, runAgainst(t, answer(200, "{}", "Skill-Units", value)).Units)
	}
	for _, value := range []string{"-1", "2.5", "many"} {
		requireError(t, runAgainst(t, answer(200, "{}", "Skill-Units", value)), gateway.Failed, fault.SkillFailed, "Skill-Units")
	}
}

func TestOutputLimitHoweverTheBodyTravels(t *testing.T) {
	for name, send := range map[string]func(http.ResponseWriter, string){
		"sized": func(w http.ResponseWriter, body string) { _, _ = io.WriteString(w, body) },
		"chunked": func(w http.ResponseWriter, body string) {
			_ = http.NewResponseController(w).Flush()
			_, _ = io.WriteString(w, body)
		},
		"gzip": func(w http.ResponseWriter, body string) {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			_, _ = io.WriteString(zipped, body)
			_ = zipped.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			full := strings.Repeat("1", outputLimit)
			require.Equal(t, full, string(runAgainst(t, func(w http.ResponseWriter, _ *http.Request) { send(w, full) }).Data))
			reply := runAgainst(t, func(w http.ResponseWriter, _ *http.Request) { send(w, full+"1") })
			requireError(t, reply, gateway.Failed, fault.SkillFailed, "limit of 1024 bytes")
		})
	}
}

func TestOddBodies(t *testing.T) {
	require.Equal(t, "{}", string(runAgainst(t, answer(201, "\uFEFF{}")).Data))
	requireError(t, runAgainst(t, answer(200, "not compressed at all", "Content-Encoding", "gzip")), gateway.Failed, fault.SkillFailed, "gzip")
	requireError(t, runAgainst(t, answer(200, "{", "Content-Length", "50")), gateway.Unknown, fault.SkillFailed, "may or may not")
}
