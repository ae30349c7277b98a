package e2e

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func scrape(t *testing.T, s *st.Server, token string) (status int, text string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/metrics", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := s.HTTP.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

func TestMetricsHoldWhatTheTokenMaySee(t *testing.T) {
	var broken atomic.Bool
	upstream := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if broken.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
		st.Echo(w, r)
	})
	s := st.Start(t)
	agent := s.Market(st.HTTPSpec("echo", upstream, ""), "", "1")
	s.Team("elsewhere")
	outsider := s.Member("elsewhere", "owner")
	seenBy := func(c *st.Client) string {
		status, text := scrape(t, s, c.Token)
		require.Equal(t, http.StatusOK, status, text)
		return text
	}
	status, _ := scrape(t, s, "")
	require.Equal(t, http.StatusUnauthorized, status)
	require.NotContains(t, seenBy(s.Client), "echo", "no data is not health")

	for i := range 4 {
		broken.Store(i == 3)
		agent.Invoke("echo", st.Object{})
	}
	const echo = `{skill="echo",team="maker"} `
	for _, line := range []string{
		"skill_up_status" + echo + "1\n", "skill_error_rate" + echo + "0.25\n", "skill_output_schema_violations" + echo + "0\n",
		"skill_response_time_p95" + echo, "skillyard_call_duration_seconds_count" + echo + "4\n",
		`skillyard_calls_total{outcome="succeeded",skill="echo",team="maker"} 3`,
	} {
		require.Contains(t, seenBy(outsider), line)
	}
	require.NotRegexp(t, "go_goroutines|skillyard_job", seenBy(outsider))
	require.Regexp(t, "(?s)go_goroutines.*skillyard_job", seenBy(s.Client))

	for range 30 {
		agent.Invoke("echo", st.Object{})
	}
	s.Do(http.MethodPatch, "/skills/echo/access", st.Object{"visibility": "own", "confirm": true}).Want(http.StatusOK)
	require.Empty(t, seenBy(outsider))
	require.Contains(t, seenBy(s.Member("maker", "member")), "skill_up_status"+echo+"0\n")
}
