package e2e

import (
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	st "skillyard/internal/servertest"
)

// release publishes versions in turn, each with a healthy minute.
func (a alerting) release(versions ...string) (url string) {
	url = st.Upstream(a.T, st.Echo)
	for _, version := range versions {
		a.publish(version, url, "")
		a.live(1, version, 0, time.Millisecond)
	}
	return url
}

func (a alerting) setRules(rules st.Object) {
	a.owner.Do(http.MethodPatch, "/skills/"+a.skill+"/alert-rules", rules).Want(http.StatusOK)
}

func (a alerting) responses() []string { return a.open().Each("items", "response") }

func (a alerting) rollsBackBesideACanary() {
	url := a.release("1.0.0", "1.1.0")
	a.owner.Publish("maker", st.Spec(a.skill, "1.1.1", "endpoints: {http: '"+url+"'}"), "").Want(http.StatusCreated)
	a.live(2, "1.1.0", 100, time.Millisecond)
	dashboard, err := a.replicas[0].Running.App.Dashboards.Skill(a.Context(), authz.System(), a.skill, "", "")
	require.NoError(a, err)
	require.True(a, dashboard.Incident.MayRollBack, "the owner's one click is there too")

	a.live(5, "1.1.0", 100, time.Millisecond)
	require.Contains(a, a.responses(), "It was rolled back to 1.0.0.")
	trial := a.owner.Get("/skills/" + a.skill + "/rollout")
	require.Equal(a, "1.1.1 1.0.0", trial.At("canaries.0.version")+" "+trial.At("canaries.0.stable.version"))
}

func (a alerting) rollsBackNoFurtherThanItSays() {
	url := a.release("1.0.0", "1.1.0")
	a.clock.Set(a.clock.Now().Truncate(time.Hour).Add(time.Hour))
	a.live(1, "1.1.0", 100, time.Millisecond)
	a.live(2, "1.1.0", 0, time.Millisecond)
	a.publish("1.2.0", url, "")
	a.live(7, "1.2.0", 100, time.Millisecond)
	require.Equal(a, []string{"It was rolled back to 1.1.0."}, a.responses())
	require.Equal(a, "1.1.0", a.owner.Get("/skills/"+a.skill).At("version"))
}

func (a alerting) rollsBackALaterMajorToo() {
	a.release("1.0.0", "2.0.0", "2.1.0")
	a.live(7, "1.0.0", 100, time.Millisecond)
	require.Equal(a, []string{"It was not rolled back: its major version has no earlier release."}, a.responses())
	for range 7 {
		a.live(1, "2.1.0", 100, time.Millisecond)
		a.clock.Advance(-time.Minute)
		a.live(1, "1.0.0", 100, time.Millisecond)
	}
	require.Equal(a, "2.0.0", a.owner.Get("/skills/"+a.skill).At("version"), "the old major's alert does not hide the new one's outage")
}

func (a alerting) rollsBackOnceItMay() {
	a.release("1.0.0", "1.1.0")
	a.setRules(st.Object{"roll_back": false})
	a.live(8, "1.1.0", 100, time.Millisecond)
	require.Equal(a, []string{"It was not rolled back: its rules leave that to its team."}, a.responses())
	a.setRules(st.Object{"roll_back": true})
	a.live(2, "1.1.0", 100, time.Millisecond)
	require.Equal(a, []string{"It was rolled back to 1.0.0."}, a.responses())
	require.Equal(a, []string{"alert.fire", "alert.fire", "alert.fire"}, a.told(), "yellow, red, and the rollback")
}

func (a alerting) degradesToABackupOnceItMay() {
	a.owner.Publish("maker", st.HTTPSpec("understudy", answering(a.T, http.StatusOK, `{"by":"understudy"}`), ""), "").Want(http.StatusCreated)
	a.publish("1.0.0", st.Upstream(a.T, st.Echo), "circuit_breaker: {fallback_skill: understudy}")
	a.setRules(st.Object{"degrade": false})
	a.live(1, "1.0.0", 50, 3*time.Second)
	require.Equal(a, []string{"Its rules do not degrade it, so it still gets every call."}, a.responses())
	a.setRules(st.Object{"degrade": true})
	a.live(2, "1.0.0", 50, 3*time.Second)
	require.Equal(a, []string{"alert.fire", "alert.fire"}, a.told())
	answers := map[string]int{}
	for range 60 {
		reply := a.agent.Invoke(a.skill, st.Object{"by": "itself"})
		answers[reply.At("status")+" by "+reply.At("data.by")]++
	}
	require.Greater(a, answers["fallback by understudy"], 30)
	require.Equal(a, 60, answers["fallback by understudy"]+answers["success by itself"])
}
