package e2e

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"skillyard/internal/catalog"
	"skillyard/internal/clock"
	"skillyard/internal/health"
	st "skillyard/internal/servertest"
)

// alerting is two replicas on a clock that the test moves, and one of their skills.
type alerting struct {
	*testing.T
	replicas     []*st.Server
	clock        *clock.Manual
	owner, agent *st.Client
	skill        string
}

func TestAlerts(t *testing.T) {
	moved := clock.At(time.Date(2025, 3, 3, 9, 0, 0, 0, time.UTC))
	s := st.Start(t, func(setup *st.Setup) { setup.Clock = moved })
	s.Team("maker")
	replicas, owner, agent := []*st.Server{s, s.Replica()}, s.Member("maker", "owner"), s.Agent("maker")
	of := func(skill string) alerting { return alerting{t, replicas, moved, owner, agent, skill} }
	of("slowpoke").degradesAndRecovers()
	of("bare").withoutAFallback()
	of("broken").rollsBackOnce()
	of("hopeless").staysWithoutAHealthyVersion()
	of("probed").downByProbes()
	of("garbled").schemaViolation()
	of("noisy").acknowledgeAndMute()
	of("tripped").besideTheBreaker()
	of("tuned").rules()
	of("shadowed").rollsBackBesideACanary()
	of("mended").rollsBackNoFurtherThanItSays()
	of("twofold").rollsBackALaterMajorToo()
	of("wary").rollsBackOnceItMay()
	of("seconded").degradesToABackupOnceItMay()
}

func (a alerting) publish(version, url, more string) {
	a.owner.Publish("maker", st.Spec(a.skill, version, "endpoints: {http: \""+url+"\"}\n"+more), "").Want(http.StatusCreated)
	a.owner.Post("/skills/"+a.skill+"/versions/"+version+"/promote", nil).Want(http.StatusOK)
}

func (a alerting) version(number string) *catalog.Version {
	listing, err := catalog.Find(a.replicas[0].Running.App.DB.Read(a.Context()), a.skill)
	require.NoError(a, err)
	return listing.Version(number)
}

// evaluate has the replicas race.
func (a alerting) evaluate() {
	var racing sync.WaitGroup
	for _, replica := range a.replicas {
		require.NoError(a, replica.Running.App.Monitoring.Flush(a.Context()))
	}
	for _, replica := range a.replicas {
		racing.Go(func() { assert.NoError(a, replica.Running.App.Alerting.Evaluate(a.Context())) })
	}
	racing.Wait()
}

// live passes minutes in which a version has a hundred calls each.
func (a alerting) live(minutes int, number string, failed int, took time.Duration) {
	v := a.version(number)
	for range minutes {
		tally := health.Tally{}
		for i := range 100 {
			o := health.Observation{Took: took}
			if i < failed {
				o.Class = health.Error
			}
			tally.Observe(v.SkillID, v.ID, a.clock.Now(), o)
		}
		require.NoError(a, tally.Store(a.Context(), a.replicas[0].Running.App.DB, a.clock.Now()))
		a.evaluate()
		a.clock.Advance(time.Minute)
	}
}

func (a alerting) open() *st.Reply {
	return a.owner.Get("/alerts?skill=" + a.skill).Want(http.StatusOK)
}

// told lists the kinds of the owner's notices of this skill's alerts and breaker, oldest first.
func (a alerting) told() (kinds []string) {
	inbox := a.owner.Get("/notifications?limit=200")
	titles := inbox.Each("items", "title")
	for i, kind := range slices.Backward(inbox.Each("items", "kind")) {
		if strings.Contains(titles[i], a.skill+" ") {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// statuses makes a hundred calls on a replica.
func (a alerting) statuses(replica int) map[string]int {
	counts := map[string]int{}
	for range 100 {
		counts[a.agent.On(a.replicas[replica].Client).Invoke(a.skill, st.Object{}).At("status")]++
	}
	return counts
}

func (a alerting) degradesAndRecovers() {
	a.publish("1.0.0", st.Upstream(a.T, st.Echo), "circuit_breaker: {fallback_data: {stale: true}}")
	a.live(1, "1.0.0", 50, 3*time.Second)
	require.Equal(a, []string{"orange"}, a.open().Each("items", "level"))
	require.Equal(a, "true", a.open().At("items.0.degraded"))
	diverted := 0
	for replica := range a.replicas {
		counts := a.statuses(replica)
		require.Greater(a, counts["fallback"], 50)
		require.Positive(a, counts["success"], "some calls still reach the skill")
		diverted += counts["fallback"]
	}
	a.evaluate()
	measured := a.owner.Get("/skills/slowpoke/health?window=5m")
	require.Equal(a, "50", measured.At("errors"), "a diverted call is no error")
	require.Equal(a, strconv.Itoa(diverted), measured.At("fallbacks"))

	a.live(7, "1.0.0", 0, time.Millisecond)
	require.Empty(a, a.open().Each("items", "id"))
	require.Equal(a, map[string]int{"success": 100}, a.statuses(1))
	require.Equal(a, []string{"alert.fire", "alert.resolve"}, a.told())
}

func (a alerting) withoutAFallback() {
	a.publish("1.0.0", st.Upstream(a.T, st.Echo), "")
	a.live(1, "1.0.0", 50, 3*time.Second)
	require.Equal(a, "It has no fallback, so it still gets every call.", a.open().At("items.0.response"))
	a.agent.Invoke(a.skill, st.Object{}).Want(http.StatusOK)
}

func (a alerting) rollsBackOnce() {
	url := st.Upstream(a.T, st.Echo)
	for _, version := range []string{"1.0.0", "1.1.0", "1.2.0"} {
		a.publish(version, url, "")
		a.live(1, version, 0, time.Millisecond)
	}
	a.live(6, "1.2.0", 100, time.Millisecond)
	require.Equal(a, []string{"yellow"}, a.open().Each("items", "level"))
	a.live(1, "1.2.0", 100, time.Millisecond)
	require.Equal(a, []string{"It was rolled back to 1.1.0."}, a.open().Each("items", "response"))
	require.Equal(a, "1.1.0", a.owner.Get("/skills/broken").At("version"))
	require.Equal(a, []string{"alert.fire", "alert.fire"}, a.told())

	a.live(9, "1.1.0", 100, time.Millisecond)
	require.Equal(a, []string{"It was not rolled back: a rollback already led to this version."}, a.open().Each("items", "response"))
	require.Equal(a, "1.1.0", a.owner.Get("/skills/broken").At("version"))
}

func (a alerting) staysWithoutAHealthyVersion() {
	url := st.Upstream(a.T, st.Echo)
	a.publish("1.0.0", url, "")
	a.live(1, "1.0.0", 0, time.Millisecond)
	a.live(1, "1.0.0", 100, time.Millisecond)
	a.publish("1.1.0", url, "")
	a.live(7, "1.1.0", 100, time.Millisecond)
	require.Equal(a, []string{"It was not rolled back: 1.0.0 is not known to be healthy."}, a.open().Each("items", "response"))
}

func (a alerting) downByProbes() {
	url := st.Upstream(a.T, st.Echo)
	a.publish("1.0.0", url, "")
	a.live(1, "1.0.0", 0, time.Millisecond)
	a.publish("1.1.0", url, "")
	v := a.version("1.1.0")
	for range 6 {
		require.Empty(a, a.open().Each("items", "id"))
		result := health.ProbeResult{SkillID: v.SkillID, VersionID: v.ID, At: a.clock.Now(), Failure: "No answer."}
		require.NoError(a, health.RecordProbe(a.replicas[0].Running.App.DB.Read(a.Context()), result))
		a.evaluate()
		a.clock.Advance(time.Minute)
	}
	require.Equal(a, "probed 1.1.0 has failed its probe for 5 minutes.", a.open().At("items.0.summary"))
	require.Equal(a, "It was rolled back to 1.0.0.", a.open().At("items.0.response"))
	a.live(5, "1.0.0", 0, time.Millisecond)
	require.Equal(a, []string{"red"}, a.owner.Get("/alerts?state=resolved&skill=probed").Each("items", "level"))
}

func (a alerting) schemaViolation() {
	url, schema := st.Upstream(a.T, st.Echo), "output_schema: {type: object, required: [text]}\ncircuit_breaker: {failure_threshold: 100}"
	a.publish("1.0.0", url, schema)
	a.agent.Invoke(a.skill, st.Object{})
	a.evaluate()
	require.Equal(a, []string{"garbled 1.0.0 broke its output schema in 1 call."}, a.open().Each("items", "summary"))
	for range 20 {
		a.agent.Invoke(a.skill, st.Object{})
	}
	a.evaluate()
	require.ElementsMatch(a, []string{"schema", "errors"}, a.open().Each("items", "kind"))
	require.Equal(a, []string{"alert.fire"}, a.told(), "the same calls are not reported twice")

	a.live(12, "1.0.0", 0, time.Millisecond)
	require.Equal(a, []string{"schema"}, a.open().Each("items", "kind"))
	a.publish("1.1.0", url, schema)
	a.evaluate()
	require.Empty(a, a.open().Each("items", "kind"))
}

func (a alerting) acknowledgeAndMute() {
	a.publish("1.0.0", st.Upstream(a.T, st.Echo), "")
	a.live(1, "1.0.0", 10, time.Millisecond)
	first := "/skills/noisy/alerts/" + a.open().At("items.0.id")
	require.Equal(a, "owner@maker.example", a.owner.Post(first+"/acknowledge", nil).Want(http.StatusOK).At("acknowledged_by"))
	a.owner.Do(http.MethodPut, first+"/mute", st.Object{"minutes": 0}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	a.owner.Do(http.MethodPut, first+"/mute", st.Object{"minutes": 12}).Want(http.StatusOK)
	a.live(1, "1.0.0", 50, 3*time.Second)
	require.Equal(a, []string{""}, a.open().Each("items", "acknowledged_by"), "it has got worse since")

	a.live(8, "1.0.0", 0, time.Millisecond)
	a.owner.Post(first+"/acknowledge", nil).WantError(http.StatusConflict, "CONFLICT")
	a.live(2, "1.0.0", 50, time.Millisecond)
	require.Len(a, a.open().Each("items", "id"), 1)
	require.Equal(a, []string{"alert.fire"}, a.told(), "the mute covers the next alert too")
	a.live(3, "1.0.0", 50, time.Millisecond)
	require.Equal(a, []string{"alert.fire", "alert.fire"}, a.told(), "what is still open is told once the mute ends")
	require.Subset(a, a.replicas[0].Get("/audit?limit=200").Each("items", "action"), []string{"alert.acknowledge", "alert.mute"})
}

func (a alerting) besideTheBreaker() {
	var well atomic.Bool
	a.publish("1.0.0", st.Upstream(a.T, func(w http.ResponseWriter, r *http.Request) {
		if !well.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
		st.Echo(w, r)
	}), "circuit_breaker: {failure_threshold: 2}")
	a.statuses(0)
	a.evaluate()
	a.statuses(1)
	require.Equal(a, []string{"yellow"}, a.open().Each("items", "level"))
	well.Store(true)
	a.clock.Advance(2 * time.Minute)
	require.Equal(a, map[string]int{"success": 100}, a.statuses(0))
	a.live(7, "1.0.0", 0, time.Millisecond)
	require.Equal(a, []string{"breaker.open", "alert.resolve"}, a.told())
}

func (a alerting) rules() {
	a.publish("1.0.0", st.Upstream(a.T, st.Echo), "circuit_breaker: {fallback_strategy: return_empty}")
	const path = "/skills/tuned/alert-rules"
	for _, bad := range []st.Object{{"least_calls": 0}, {"yellow_percent": 20}, {"orange_percent": 100}, {"orange_p95_ms": -1}, {"down_minutes": 31}} {
		a.owner.Do(http.MethodPatch, path, bad).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	}
	a.owner.Do(http.MethodPatch, path, st.Object{"yellow_percent": 0.5, "orange_percent": 0.5, "orange_p95_ms": 10}).Want(http.StatusOK)
	require.JSONEq(a, `{"least_calls": 20, "yellow_percent": 0.5, "orange_percent": 0.5, "orange_p95_ms": 10, "down_minutes": 5, "degrade": true, "roll_back": true}`,
		a.owner.Get(path).Body)
	a.live(1, "1.0.0", 1, time.Second)
	require.Equal(a, "true", a.open().At("items.0.degraded"))
	a.owner.Do(http.MethodPatch, path, st.Object{"degrade": false}).Want(http.StatusOK)
	require.Equal(a, map[string]int{"success": 100}, a.statuses(0))
	require.Empty(a, a.replicas[0].Person("stranger@example.com", "").Get("/alerts").Each("items", "id"))
}
