package httpskill

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

const (
	outputLimit = 1024
	traceID     = "0123456789abcdef0123456789abcdef"
	input       = `{"text":"héllo"}`
)

func serve(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// runnerFor may reach those servers and nothing else on this machine.
func runnerFor(t testing.TB, servers ...*httptest.Server) *Runner {
	t.Helper()
	var allow []string
	for _, server := range servers {
		allow = append(allow, server.Listener.Addr().String())
	}
	guard, err := egress.Parse(allow)
	require.NoError(t, err)
	runner := New(guard, outputLimit)
	t.Cleanup(runner.Close)
	return runner
}

func attemptAt(url string) gateway.Attempt {
	return gateway.Attempt{
		Program: &gateway.Program{Manifest: &manifest.Manifest{Endpoints: manifest.Endpoints{HTTP: url}}},
		CallID:  "call-1", TraceID: traceID, UserHash: "someone", Input: []byte(input),
	}
}

// withSecrets gives a server's URL credentials and a query, both with the word s3cret.
func withSecrets(server *httptest.Server) string {
	return strings.Replace(server.URL, "://", "://robot:s3cret-word@", 1) + "/run?v=2&key=s3cret%2Fkey"
}

func runAgainst(t *testing.T, handler http.HandlerFunc) gateway.Reply {
	t.Helper()
	server := serve(t, handler)
	return runnerFor(t, server).Run(t.Context(), attemptAt(withSecrets(server)))
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func echo(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }

func requireError(t *testing.T, reply gateway.Reply, outcome gateway.Outcome, code fault.Code, words string) {
	t.Helper()
	require.Equal(t, outcome, reply.Outcome, reply.Err)
	require.Equal(t, code, reply.Err.Code)
	require.Equal(t, outcome == gateway.Refused, reply.Err.FromSkill)
	require.Contains(t, reply.Err.Message, words)
	require.NotContains(t, reply.Err.Error()+reply.Log, "s3cret")
}
