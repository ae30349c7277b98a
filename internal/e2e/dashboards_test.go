package e2e

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

// Nothing here flushes the measures: each replica's own job has to store them.
func TestDashboardsMergeReplicasAndKeepTeamsApart(t *testing.T) {
	s := st.Start(t)
	other := s.Replica()
	const pause = 60 * time.Millisecond
	url := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("linger")) {
			time.Sleep(pause)
		}
		if bytes.Contains(body, []byte("crash")) {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = w.Write(body)
	})
	const more = "input_schema: {type: object, required: [do]}"
	buyer := s.Market(st.HTTPSpec("moody", url, more), "", "10")
	s.Publish("maker", st.HTTPSpec("calm", url, ""), "")
	s.Publish("maker", st.HTTPSpec("brand_new", url, ""), "")
	s.Team("rival")
	s.Grant("rival", "10")
	s.Subscribe("rival", "moody")
	s.Subscribe("rival", "calm")
	rival := other.Agent("rival")
	call := func(agent *st.Client, times int, do string) (id string) {
		for range times {
			id = agent.Invoke("moody", st.Object{"do": do}).At("metadata.call_id")
		}
		return id
	}
	call(buyer, 16, "work")
	call(buyer, 1, "crash a")
	ours := call(buyer, 1, "crash b")
	call(rival, 1, "linger")
	theirs := call(rival, 3, "crash b")
	rival.Invoke("moody", st.Object{})
	rival.Invoke("calm", st.Object{})

	owner, subscriber := s.Member("maker", "member"), s.Member("buyer", "member")
	require.Eventually(t, func() bool {
		return strings.Join(owner.Get("/health").Each("items", "calls"), " ") == "22 1 0" &&
			strings.Join(owner.Get("/health").Each("items", "grade"), " ") == "failing healthy no_data"
	}, time.Minute, 100*time.Millisecond)
	want := func(reply *st.Reply, fields map[string]string) {
		t.Helper()
		for field, value := range fields {
			require.Equal(t, value, reply.Want(http.StatusOK).At(field), "%s in %s", field, reply.Body)
		}
	}

	t.Log("percentiles are those of all the calls, and not a mean of the replicas'")
	var p50, p99 float64
	require.NoError(t, s.Running.App.DB.Pool.QueryRow(t.Context(), `
		SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY duration_us) / 1e3, percentile_disc(0.99) WITHIN GROUP (ORDER BY duration_us) / 1e3
		FROM calls WHERE outcome <> 'rejected' AND skill_id = (SELECT id FROM skills WHERE name = 'moody')`).Scan(&p50, &p99))
	for _, window := range []string{"5m", "1h", "24h", "7d", "30d"} {
		measured := owner.On(other.Client).Get("/skills/moody/health?window=" + window)
		for field, exact := range map[string]float64{"p50_ms": p50, "p99_ms": p99} {
			got, err := strconv.ParseFloat(measured.At(field), 64)
			require.NoError(t, err)
			require.InEpsilon(t, exact, got, 0.05, "%s over %s", field, window)
		}
		want(owner.Get("/health?window="+window), map[string]string{"items.0.skill": "moody", "items.0.calls": "22", "items.0.p95_ms": measured.At("p95_ms")})
	}

	t.Log("the owner sees every team's failures")
	want(owner.Get("/health"), map[string]string{"incidents.0.skill": "moody", "incidents.0.cause": "SKILL_FAILED", "incidents.0.call_id": theirs})
	timeline := owner.Get("/skills/moody/health/timeline?window=1h")
	want(timeline, map[string]string{"versions.0.counts.calls": "22", "versions.0.counts.errors": "5", "incident.version": "1.0.0"})
	require.Contains(t, timeline.Each("events", "title"), "1.0.0 released")
	want(owner.Get("/skills/moody/health/failures"), map[string]string{
		"by_cause.0.calls": "5", "by_input.0.calls": "4", "by_input.0.call_id": theirs, "by_input.1.calls": "1", "caller_mistakes.0.code": "INVALID_INPUT",
	})

	t.Log("a subscriber sees how it does, and only their own calls")
	dependencies, failures := subscriber.Get("/health/dependencies"), subscriber.Get("/skills/moody/health/failures")
	require.Equal(t, []string{"moody"}, dependencies.Each("items", "skill"))
	want(dependencies, map[string]string{"items.0.grade": "failing", "items.0.own_errors": "2", "incidents.0.call_id": ours})
	want(failures, map[string]string{"by_cause.0.calls": "2", "by_cause.0.call_id": ours, "by_input.0.calls": "1"})
	require.Empty(t, failures.Each("caller_mistakes", "code"))
	require.NotContains(t, dependencies.Body+subscriber.Get("/skills/moody/health/timeline").Want(http.StatusOK).Body, `"calls"`)
	require.Empty(t, subscriber.Get("/health").Each("items", "skill"))
	subscriber.Get("/health/dependencies?team=rival").WantError(http.StatusForbidden, "FORBIDDEN")
	subscriber.Get("/health?window=2h").WantError(http.StatusBadRequest, "INVALID_REQUEST")
}
