package e2e

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/health"
	st "skillyard/internal/servertest"
)

func TestHealthCountsEachKindOfEndingApartAcrossReplicas(t *testing.T) {
	s := st.Start(t)
	other := s.Replica()
	url := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case bytes.Contains(body, []byte("crash")):
			w.WriteHeader(http.StatusInternalServerError)
		case bytes.Contains(body, []byte("refuse")):
			w.WriteHeader(http.StatusConflict)
		case bytes.Contains(body, []byte("garble")):
			_, _ = w.Write([]byte(`{}`))
		default:
			_, _ = w.Write(body)
		}
	})
	const schema = "{type: object, required: [do]}"
	agent := s.Market(st.HTTPSpec("moody", url, "input_schema: "+schema+"\noutput_schema: "+schema+"\nruntime_constraints: {cache_ttl_sec: 60}"), "", "10")
	quiet := agent.Get("/skills/moody/health").Want(http.StatusOK)
	require.Equal(t, "no_data", quiet.At("grade"))
	require.Contains(t, quiet.Body, `"score":null`)

	for _, do := range []string{"a", "a", "b", "c", "d", "crash", "refuse"} {
		agent.Invoke("moody", st.Object{"do": do})
	}
	elsewhere := other.Agent("buyer")
	elsewhere.Invoke("moody", st.Object{"do": "e"})
	elsewhere.Invoke("moody", st.Object{"do": "garble"})
	elsewhere.Invoke("moody", st.Object{})
	require.NoError(t, s.Running.App.Monitoring.Flush(t.Context()))
	other.Running.Stop()

	for _, window := range health.Windows {
		reply := agent.Get("/skills/moody/health?window=" + window.Name).Want(http.StatusOK)
		for field, want := range map[string]string{
			"calls": "8", "errors": "2", "error_rate": "0.25", "errors_by_code.SKILL_FAILED": "1", "schema_violations": "1", "refusals": "1",
			"cache_hits": "1", "caller_mistakes_by_code.INVALID_INPUT": "1", "grade": "failing", "breaker": "closed",
		} {
			require.Equal(t, want, reply.At(field), "%s over %s", field, window.Name)
		}
	}
	agent.Get("/skills/moody/health?window=2h").WantError(http.StatusBadRequest, "INVALID_REQUEST")
}

func TestAFallbacksCauseCountsAgainstHealth(t *testing.T) {
	s := st.Start(t)
	url := st.Upstream(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	agent := s.Market(st.HTTPSpec("down", url, "circuit_breaker: {failure_threshold: 1, fallback_strategy: return_empty}"), "", "10")
	require.Equal(t, "fallback", agent.Invoke("down", st.Object{}).At("status"))
	agent.Invoke("down", st.Object{})
	require.NoError(t, s.Running.App.Monitoring.Flush(t.Context()))

	reply := agent.Get("/skills/down/health?window=5m&version=1.0.0").Want(http.StatusOK)
	for field, want := range map[string]string{"errors": "2", "fallbacks": "2", "errors_by_code.CIRCUIT_OPEN": "1", "score": "0", "breaker": "open"} {
		require.Equal(t, want, reply.At(field), field)
	}
}
