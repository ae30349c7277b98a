package e2e

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

// hangsWhenAsked answers at once, unless the input says "hang".
func hangsWhenAsked(w http.ResponseWriter, r *http.Request) {
	if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "hang") {
		<-r.Context().Done()
	}
	_, _ = io.WriteString(w, "{}")
}

func TestAHastyCallerCannotOpenItsBackupsBreaker(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.HTTPSpec("steady", st.Upstream(t, hangsWhenAsked), "circuit_breaker: {failure_threshold: 1}"), "", "1")
	broken := newFlaky(t)
	broken.status.Store(http.StatusInternalServerError)
	admin.Publish("buyer", st.HTTPSpec("hasty", broken.url, "runtime_constraints: {timeout_ms: 300}\nfallback_skill: steady\nfallback_on: ['*']"), "").Want(http.StatusCreated)

	require.Equal(t, "error", agent.Invoke("hasty", st.Object{"do": "hang"}).At("status"))
	require.Contains(t, admin.Get("/calls?skill=steady").Want(http.StatusOK).Body, "TIMEOUT")
	agent.Invoke("steady", nil).Want(http.StatusOK)
}

func TestAFallbackVersionIsOnlyForThoseWhoMayCallIt(t *testing.T) {
	admin := st.Start(t)
	broken := newFlaky(t)
	broken.status.Store(http.StatusInternalServerError)
	agent := admin.Market(echoVersion(st.Upstream(t, st.Echo), "1.0.0", 0)+"security_policy: {allowed_roles: [owner]}", "", "")
	admin.Post("/teams/maker/skills", st.Form{"spec": echoVersion(broken.url, "1.1.0", 0) + "version_policy: {strategy: latest_minor, fallback: 1.0.0}", "promote": true}).Want(http.StatusCreated)
	require.Equal(t, "SKILL_FAILED SKILL_FAILED", endings(agent, "echo", 2))
	require.Equal(t, "fallback", endings(admin.Member("buyer", "owner"), "echo", 1))
}

func TestDisablingStopsACallThatIsQueued(t *testing.T) {
	admin := st.Start(t)
	var hits atomic.Int32
	release := make(chan struct{})
	agent := admin.Market(st.HTTPSpec("narrow", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		<-release
		st.Echo(w, r)
	}), "runtime_constraints: {max_concurrency: 1, timeout_ms: 120000}"), "", "1")
	ended := make(chan string, 2)
	for range 2 {
		go func() { ended <- endings(agent, "narrow", 1) }()
	}
	require.Eventually(t, func() bool { return hits.Load() == 1 && admin.Balance("buyer", "held") == "0.04" }, time.Minute, 5*time.Millisecond)
	admin.Post("/skills/narrow/disable", nil).Want(http.StatusOK)
	close(release)
	require.ElementsMatch(t, []string{"success", "SKILL_DISABLED"}, []string{<-ended, <-ended})
	require.EqualValues(t, 1, hits.Load())
}

func TestACutErrorNeverShowsPartOfASecret(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.Spec("leaky", "1.0.0", "required_env_vars: [KEY]\ncircuit_breaker: {failure_threshold: 100}"),
		"import os\n\ndef execute(i):\n    raise ValueError('y' * i['pad'] + os.environ['KEY'])", "1")
	admin.Do(http.MethodPut, "/teams/maker/secrets/KEY", st.Object{"value": "ZZZZ-ZZZZ-ZZZZ-ZZZZ"}).Want(http.StatusOK)
	for _, pad := range []int{0, 981, 982, 990, 999, 1000} {
		require.NotContains(t, agent.Invoke("leaky", st.Object{"pad": pad}).WantError(http.StatusBadGateway, "SKILL_FAILED").At("error_message"), "Z")
	}
}

func TestTerminateEndsACallThatIsBackingOff(t *testing.T) {
	admin := st.Start(t)
	broken := newFlaky(t)
	broken.status.Store(http.StatusInternalServerError)
	agent := admin.Market(st.HTTPSpec("patient", broken.url, "runtime_constraints: {max_retries: 1, retry_backoff_ms: 60000, timeout_ms: 300000}"), "", "1")
	ended := make(chan string)
	go func() { ended <- endings(agent, "patient", 1) }()
	require.Eventually(t, func() bool { return broken.hits.Load() == 1 }, time.Minute, 5*time.Millisecond)
	admin.Post("/skills/patient/terminate-active-runs", nil).Want(http.StatusOK)
	require.Equal(t, "SKILL_DISABLED", <-ended)
}
