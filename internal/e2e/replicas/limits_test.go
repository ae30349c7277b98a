package replicas

import (
	"encoding/json"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

// byHand is three replicas on one stopped clock, which exchange their limits only when told to.
type byHand struct {
	t        *testing.T
	clock    *clock.Manual
	replicas []*st.Server
}

func startByHand(t *testing.T) byHand {
	h := byHand{t: t, clock: clock.At(time.Now())}
	first := st.Start(t, func(s *st.Setup) { s.Clock = h.clock })
	h.replicas = []*st.Server{first, first.Replica(), first.Replica()}
	for _, replica := range h.replicas {
		replica.Running.StopJobs()
	}
	return h
}

func (h byHand) exchange() {
	for range 2 {
		for _, replica := range h.replicas {
			require.NoError(h.t, replica.Running.App.Invoking.ShareLimits(h.t.Context()))
		}
	}
}

// passed calls on each replica until it refuses.
func (h byHand) passed(agent *st.Client) (n int) {
	for _, replica := range h.replicas {
		for agent.On(replica.Client).Invoke("echo", nil).Status == http.StatusOK {
			n++
		}
	}
	return n
}

func TestWhatReplicasLetThroughTogetherIsOwedAndTheRateHolds(t *testing.T) {
	t.Parallel()
	h := startByHand(t)
	admin := h.replicas[0]
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), "rate_limit: {requests_per_minute: 6, burst_capacity: 2}"), "", "10")
	h.exchange()
	require.Equal(t, 6, h.passed(agent), "before they have heard of each other, each allows the burst")
	h.exchange()
	require.Equal(t, "50", agent.Invoke("echo", nil).WantError(http.StatusTooManyRequests, "RATE_LIMITED").Header.Get("Retry-After"))

	total := 6
	for range 30 {
		h.clock.Advance(10 * time.Second)
		total += h.passed(agent)
		h.exchange()
	}
	require.InDelta(t, 2+5*6, total, 2, "the burst and five minutes' calls, and at most one owed by each other replica")

	rows := func() (n int64) {
		require.NoError(t, admin.Running.App.Invoking.DeleteOldLimits(t.Context()))
		require.NoError(t, admin.Running.App.DB.Read(t.Context()).Table("rate_buckets").Count(&n).Error)
		return n
	}
	require.EqualValues(t, 1, rows())
	h.clock.Advance(time.Minute)
	require.Zero(t, rows())
}

func TestABreakerOpensAndClosesForAllReplicas(t *testing.T) {
	t.Parallel()
	h := startByHand(t)
	var mended atomic.Bool
	agent := h.replicas[0].Market(st.HTTPSpec("echo", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if !mended.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
		st.Echo(w, r)
	}), "circuit_breaker: {failure_threshold: 1, reset_timeout_sec: 30, half_open_threshold: 1}\nruntime_constraints: {max_retries: 0}"), "", "1")
	leaves := func(replica int, code, stage string) {
		t.Helper()
		require.Equal(t, code, agent.On(h.replicas[replica].Client).Invoke("echo", nil).At("error_code"))
		h.exchange()
		for _, other := range h.replicas {
			require.Equal(t, stage, other.Get("/skills/echo/health").At("breaker"))
		}
	}
	leaves(0, "SKILL_FAILED", "open")
	h.clock.Advance(29 * time.Second)
	leaves(1, "CIRCUIT_OPEN", "open")
	h.clock.Advance(time.Second)
	leaves(1, "SKILL_FAILED", "open")
	h.clock.Advance(30 * time.Second)
	mended.Store(true)
	leaves(2, "", "closed")
	// In the same instant as it closed.
	mended.Store(false)
	leaves(0, "SKILL_FAILED", "open")
}

func TestAReplicaThatAloneCannotReachASkillDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	h := startByHand(t)
	agent := h.replicas[0].Market(st.HTTPSpec("echo", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Fail bool }
		if _ = json.NewDecoder(r.Body).Decode(&in); in.Fail {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = io.WriteString(w, "{}")
	}), "circuit_breaker: {failure_threshold: 2, reset_timeout_sec: 30}\nruntime_constraints: {max_retries: 0}"), "", "1")
	const sick, busy, idle = 0, 1, 2
	call := func(replica int, fail bool) string {
		h.clock.Advance(time.Second)
		defer h.exchange()
		return agent.On(h.replicas[replica].Client).Invoke("echo", st.Object{"fail": fail}).At("error_code")
	}
	require.Equal(t, "SKILL_FAILED", call(sick, true))
	require.Empty(t, call(busy, false))
	require.Equal(t, "SKILL_FAILED", call(sick, true))
	require.Equal(t, "CIRCUIT_OPEN", call(sick, true))
	require.Equal(t, "CIRCUIT_OPEN", call(idle, false), "it knows no better")
	require.Empty(t, call(busy, false))

	h.clock.Advance(30 * time.Second)
	require.Equal(t, "SKILL_FAILED", call(sick, true))
	require.Empty(t, call(busy, false), "nor does its failed trial")
}
