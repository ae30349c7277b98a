package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

// composed is a skill whose result is a Python expression, in which i is its input.
func composed(expression string) string {
	return "from gateway.skill_executor import execute_skill\ndef execute(i):\n    return " + expression
}

func relayTo(skill string) string { return composed("execute_skill('" + skill + "', i)") }

// supplyChain has buyer subscribed to maker's "outer", which calls supplier's "inner". Each costs two cents.
func supplyChain(admin *st.Server, innerURL, more string) (buyer *st.Client) {
	for _, team := range []string{"supplier", "maker", "buyer"} {
		admin.Team(team)
	}
	admin.Publish("supplier", st.HTTPSpec("inner", innerURL, ""), "").Want(http.StatusCreated)
	admin.Subscribe("maker", "inner")
	admin.Publish("maker", st.Spec("outer", "1.0.0", "dependencies: [{skill_name: inner, max_version: 1.*.*}]\n"+more), relayTo("inner")).Want(http.StatusCreated)
	admin.Subscribe("buyer", "outer")
	admin.Grant("buyer", "1")
	return admin.Agent("buyer")
}

func TestANestedCallIsPaidByItsOwnerAndStaysInRangeAndTrace(t *testing.T) {
	t.Parallel()
	admin := st.Start(t)
	buyer := supplyChain(admin, st.Upstream(t, st.Echo), "")
	owner := admin.Member("maker", "owner")

	refused := buyer.Invoke("outer", nil).WantError(http.StatusServiceUnavailable, "UNAVAILABLE")
	buyer.Invoke("outer", nil).WantError(http.StatusServiceUnavailable, "UNAVAILABLE")
	require.NotContains(t, refused.Body, "inner")
	require.Equal(t, []string{"call.nested_refused", "member.set_role"}, owner.Get("/notifications").Each("items", "kind"), "told once")

	admin.Grant("maker", "1")
	for _, version := range []string{"1.1.0", "2.0.0"} {
		admin.Publish("supplier", st.Spec("inner", version, ""), "def execute(i):\n    return {'by': '"+version+"', **i}").Want(http.StatusCreated)
		admin.Post("/skills/inner/versions/"+version+"/promote", nil).Want(http.StatusOK)
	}
	answer := buyer.Invoke("outer", st.Object{"word": "你好"}).Want(http.StatusOK)
	require.JSONEq(t, `{"by": "1.1.0", "word": "你好"}`, answer.At("data"))
	require.Equal(t, []string{"0.02", "0.02", "0.02"}, []string{answer.At("metadata.cost"), admin.Balance("buyer", "spent"), admin.Balance("maker", "spent")})
	inTrace := "/calls?trace_id=" + answer.At("metadata.trace_id")
	require.ElementsMatch(t, []string{"outer", "inner"}, admin.Get(inTrace).Each("items", "metadata.skill"))
	require.Equal(t, []string{"outer"}, buyer.Get(inTrace).Each("items", "metadata.skill"))
	require.Equal(t, "true", admin.Get("/ledger/verify").At("ok"))

	subscription := admin.Get("/teams/maker/subscriptions").At("items.0.id")
	require.Less(t, admin.Do(http.MethodDelete, "/teams/maker/subscriptions/"+subscription, nil).Status, 300)
	buyer.Invoke("outer", nil).WantError(http.StatusServiceUnavailable, "UNAVAILABLE")
	require.Contains(t, owner.Get("/notifications").At("items.0.title"), "outer could not call inner")
	require.Equal(t, "0.02", admin.Balance("buyer", "spent"))
}

func TestOneTeamsCapHoldsOnEveryReplicaAndSparesOtherTeams(t *testing.T) {
	t.Parallel()
	now := clock.At(time.Now())
	admin := st.Start(t, func(s *st.Setup) { s.Clock, s.NestedSpendCap = now, 6*money.Cent })
	buyer := supplyChain(admin, st.Upstream(t, st.Echo), "circuit_breaker: {failure_threshold: 1}")
	admin.Grant("maker", "1")
	elsewhere := buyer.On(admin.Replica().Client)
	require.Equal(t, "success success", endings(buyer, "outer", 2))
	require.Equal(t, "success UNAVAILABLE", endings(elsewhere, "outer", 2))
	require.Equal(t, "UNAVAILABLE UNAVAILABLE", endings(buyer, "outer", 2))
	require.Equal(t, "0.06", admin.Balance("maker", "spent"))
	require.Equal(t, "success", endings(admin.Agent("maker"), "outer", 1), "the breaker is still closed")
	now.Advance(24 * time.Hour)
	require.Equal(t, "success", endings(buyer, "outer", 1))
}

func TestASkillCallsOnlyWhatItDeclaresAndSurvivesOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	admin := st.Start(t)
	admin.Team("maker")
	agent := admin.Agent("maker")
	publish := func(name, more, code string) {
		admin.Publish("maker", st.Spec(name, "1.0.0", more), code).Want(http.StatusCreated)
	}
	publish("moody", "", `import os, time
def execute(i):
    if i['do'] == 'refuse': raise SkillRefusal('NOT_TODAY', 'Come back.')
    if i['do'] == 'hang': time.sleep(60)
    return {'tell': {'ms': int(os.environ['AGENT_SKILL_TIMEOUT_MS'])}}[i['do']]`)
	publish("stranger", "", relayTo("moody"))
	publish("strict", "dependencies: [moody]\nruntime_constraints: {timeout_ms: 5000}", relayTo("moody"))
	publish("lenient", "dependencies: [moody]\nignore_failure_for: [moody]\nruntime_constraints: {timeout_ms: 5000}", composed("{'got': execute_skill('moody', i)}"))
	do := func(skill, what string) *st.Reply { return agent.Invoke(skill, st.Object{"do": what}) }

	require.Contains(t, do("stranger", "tell").WantError(http.StatusBadGateway, "SKILL_FAILED").Body, "not among its dependencies")
	require.Empty(t, admin.Get("/calls?skill=moody").Each("items", "metadata.skill"))
	timeLeft, err := strconv.Atoi(do("strict", "tell").Want(http.StatusOK).At("data.ms"))
	require.NoError(t, err)
	require.LessOrEqual(t, timeLeft, 5000)
	do("strict", "refuse").WantError(http.StatusUnprocessableEntity, "NOT_TODAY")
	do("strict", "break").WantError(http.StatusBadGateway, "SKILL_FAILED")

	var hung sync.WaitGroup
	var timedOut *st.Reply
	hung.Go(func() { timedOut = do("strict", "hang") })
	for _, what := range []string{"refuse", "break", "hang"} {
		require.Equal(t, `{"got":null}`, do("lenient", what).Want(http.StatusOK).At("data"), what)
	}
	hung.Wait()
	timedOut.WantError(http.StatusGatewayTimeout, "TIMEOUT")
}

func TestCallsGoThreeLevelsDownAndNeverRound(t *testing.T) {
	t.Parallel()
	admin := st.Start(t)
	admin.Team("maker")
	agent := admin.Agent("maker")
	link := func(name, version, next string) *st.Reply {
		return admin.Publish("maker", st.Spec(name, version, "runtime_constraints: {max_concurrency: 1}\ndependencies: ["+next+"]"), relayTo(next))
	}
	admin.Publish("maker", st.HTTPSpec("level0", st.Upstream(t, st.Echo), ""), "").Want(http.StatusCreated)
	for level := 1; level <= 4; level++ {
		link(fmt.Sprint("level", level), "1.0.0", fmt.Sprint("level", level-1)).Want(http.StatusCreated)
	}
	agent.Invoke("level4", nil).WantError(http.StatusUnprocessableEntity, "DEPENDENCY_DEPTH_EXCEEDED")

	// Every level has one slot, and is wanted both directly and from above.
	replies := make([]*st.Reply, 9)
	var callers sync.WaitGroup
	for i := range replies {
		callers.Go(func() { replies[i] = agent.Invoke(fmt.Sprint("level", 1+i%3), st.Object{"n": i}) })
	}
	callers.Wait()
	for i, reply := range replies {
		require.Equal(t, strconv.Itoa(i), reply.Want(http.StatusOK).At("data.n"))
	}

	require.Contains(t, link("level1", "1.1.0", "level3").WantError(http.StatusUnprocessableEntity, "INVALID_SKILL").Body, "level1 → level3 → level2 → level1")
	// The gate looks only at versions that answer, so a restored one can close a cycle.
	status := func(to string) {
		admin.Do(http.MethodPut, "/skills/level2/versions/1.0.0/status", st.Object{"status": to}).Want(http.StatusOK)
	}
	status("archived")
	link("level1", "1.1.0", "level3").Want(http.StatusCreated)
	admin.Post("/skills/level1/versions/1.1.0/promote", nil).Want(http.StatusOK)
	status("active")
	require.Contains(t, agent.Invoke("level1", nil).WantError(http.StatusUnprocessableEntity, "DEPENDENCY_DEPTH_EXCEEDED").Body, "cycle")
}
