package httpskill

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

func TestTheRequestAndItsKeptConnection(t *testing.T) {
	requests := make(chan *http.Request, 2)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { requests <- r; echo(w, r) })
	runner := runnerFor(t, server)
	for range 2 {
		reply := runner.Run(t.Context(), attemptAt(server.URL+"/run?v=2"))
		require.Equal(t, gateway.Reply{Outcome: gateway.Succeeded, Data: []byte(input), Network: reply.Network}, reply)
	}
	first, second := <-requests, <-requests
	require.Equal(t, "POST /run?v=2", first.Method+" "+first.RequestURI)
	require.Equal(t, "application/json", first.Header.Get("Content-Type"))
	require.Equal(t, "call-1", first.Header.Get("Idempotency-Key"))
	require.Regexp(t, "^00-"+traceID+"-[0-9a-f]{16}-01$", first.Header.Get("Traceparent"))
	require.Equal(t, []string{"Accept", "Accept-Encoding", "Content-Length", "Content-Type", "Idempotency-Key", "Traceparent", "User-Agent"},
		slices.Sorted(maps.Keys(first.Header)))
	require.Equal(t, first.RemoteAddr, second.RemoteAddr)
}

func TestADroppedConnectionRepeatsOnlyAnIdempotentCall(t *testing.T) {
	for _, idempotent := range []bool{false, true} {
		var runs atomic.Int32
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if runs.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
			echo(w, r)
		})
		runner, attempt := runnerFor(t, server), attemptAt(withSecrets(server))
		attempt.Program.Manifest.Limits.Idempotent = idempotent
		require.Equal(t, gateway.Succeeded, runner.Run(t.Context(), attempt).Outcome)

		reply := runner.Run(t.Context(), attempt)
		if idempotent {
			require.Equal(t, input, string(reply.Data))
			require.EqualValues(t, 3, runs.Load())
		} else {
			requireError(t, reply, gateway.Unknown, fault.SkillFailed, "may or may not")
			require.EqualValues(t, 2, runs.Load())
		}
	}
}

func TestNeverSent(t *testing.T) {
	open, blocked, closed := serve(t, echo), serve(t, echo), serve(t, echo)
	untrusted := httptest.NewTLSServer(http.HandlerFunc(echo))
	defer untrusted.Close()
	runner := runnerFor(t, open, closed, untrusted)
	closed.Close()
	for url, words := range map[string]string{
		withSecrets(closed):    "refused the connection",
		withSecrets(blocked):   "--allow-egress " + blocked.Listener.Addr().String(),
		withSecrets(untrusted): "certificate",
		strings.Replace(withSecrets(open), "http", "https", 1): "does not speak TLS",
		strings.Replace(withSecrets(open), "/run", "/%zz", 1):  "not an http or https URL",
	} {
		requireError(t, runner.Run(t.Context(), attemptAt(url)), gateway.NotSent, fault.SkillFailed, words)
	}
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	requireError(t, runner.Run(expired, attemptAt(open.URL)), gateway.NotSent, fault.Timeout, "in time")
}

func TestAnEndpointThatHangs(t *testing.T) {
	arrived := make(chan struct{}, 1)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.URL.Path == "/midway" {
			_ = http.NewResponseController(w).Flush()
		}
		arrived <- struct{}{}
		<-r.Context().Done()
	})
	runner := runnerFor(t, server)

	stopped, stop := context.WithCancel(t.Context())
	go func() { <-arrived; stop() }()
	requireError(t, runner.Run(stopped, attemptAt(server.URL)), gateway.Unknown, fault.Unavailable, "stopped")

	timed, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	requireError(t, runner.Run(timed, attemptAt(server.URL+"/midway")), gateway.Unknown, fault.Timeout, "in time")
}

func BenchmarkRun(b *testing.B) {
	server := serve(b, answer(200, input))
	runner, attempt := runnerFor(b, server), attemptAt(server.URL)
	b.ReportAllocs()
	for b.Loop() {
		if reply := runner.Run(b.Context(), attempt); reply.Err != nil {
			b.Fatal(reply.Err)
		}
	}
}
