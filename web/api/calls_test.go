package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/servertest"
)

const talkativeSkill = `
def execute(data):
    if data.get("fail"):
        print("the maker's secret")
        raise ValueError("broken")
    return {"answer": 42}
`

func TestEachReaderSeesTheirOwnPartOfACall(t *testing.T) {
	now := clock.At(time.Now().Truncate(time.Second))
	s := servertest.Start(t, func(setup *servertest.Setup) { setup.Clock = now })
	agent := s.Market(servertest.Spec("talk", "1.0.0", ""), talkativeSkill, "1")
	answer := agent.Post("/skills/talk/invoke", servertest.Object{"task": "the buyer's plan", "user_id": "u-7"}, "Idempotency-Key", "k").Want(http.StatusOK)
	good := "/calls/" + answer.At("metadata.call_id")
	bad := "/calls/" + agent.Invoke("talk", servertest.Object{"fail": true}).Want(http.StatusBadGateway).At("metadata.call_id")
	require.JSONEq(t, answer.At("metadata"), agent.Get(good).At("metadata"))
	require.Equal(t, "SKILL_FAILED", agent.Get(bad).Want(http.StatusOK).At("error_code"))

	s.Team("other")
	for name, reader := range map[string]struct {
		*servertest.Client
		calls, data, task, log bool
	}{
		"the agent":     {agent, true, true, true, false},
		"its team":      {s.Member("buyer", "member"), true, true, true, false},
		"the maker":     {s.Member("maker", "member"), true, false, true, true},
		"finance":       {s.Person("finance@example.com", "finance"), true, false, true, false},
		"an auditor":    {s.Person("auditor@example.com", "auditor"), true, false, true, false},
		"a curator":     {Client: s.Person("curator@example.com", "curator")},
		"another agent": {Client: s.Agent("buyer")},
		"maker's agent": {Client: s.Agent("maker")},
		"another team":  {Client: s.Member("other", "owner")},
	} {
		list := reader.Get("/calls").Want(http.StatusOK)
		if !reader.calls {
			reader.Get(good).WantError(http.StatusNotFound, "NOT_FOUND")
			require.Equal(t, "[]", list.At("items"), name)
			continue
		}
		one := reader.Get(good).Want(http.StatusOK)
		require.Len(t, list.Each("items", "status"), 2, name)
		require.Equal(t, reader.data, one.At("data.answer") == "42", name)
		for _, body := range []string{list.Body, one.Body + reader.Get(bad).Body} {
			require.Equal(t, reader.task, strings.Contains(body, "buyer's plan"), name)
			require.Equal(t, reader.task, strings.Contains(body, `"u-7"`), name)
			require.Equal(t, reader.log, strings.Contains(body, "maker's secret"), name)
		}
	}

	now.Advance(24 * time.Hour)
	require.Empty(t, agent.Get(good).Want(http.StatusOK).At("data"))
	agent.Get("/calls/nonsense").WantError(http.StatusNotFound, "NOT_FOUND")
}

func TestCallsAreFilteredAndPaged(t *testing.T) {
	// One second before April begins in Shanghai.
	now := clock.At(time.Date(2026, 3, 31, 15, 59, 59, 0, time.UTC))
	s := servertest.Start(t, func(setup *servertest.Setup) { setup.Clock = now })
	require.NoError(t, s.Running.App.Billing.Configure(t.Context(), authz.System(), "", "Asia/Shanghai"))
	upstream := servertest.Upstream(t, servertest.Echo)
	agent := s.Market(servertest.HTTPSpec("echo", upstream, ""), "", "0.02")
	s.Publish("buyer", servertest.HTTPSpec("own", upstream, ""), "").Want(http.StatusCreated)
	other := s.Post("/teams/maker/agents", servertest.Object{"name": "other"})
	call := func(who *servertest.Client, skill string) string {
		defer now.Advance(time.Second)
		return who.Invoke(skill, nil).At("metadata.call_id")
	}
	paid, broke, own, makers := call(agent, "echo"), call(agent, "echo"), call(agent, "own"), call(s.As(other.At("key")), "echo")

	for query, want := range map[string][]string{
		"":                        {makers, own, broke, paid},
		"team=buyer":              {own, broke, paid},
		"provider_team=buyer":     {own},
		"skill=Echo&team=buyer":   {broke, paid},
		"skill=none":              nil,
		"agent=" + other.At("id"): {makers},
		"outcome=rejected":        {broke},
		"month=2026-03":           {paid},
		"month=1900-01":           nil,
		"day=2026-04-01":          {makers, own, broke},
		"limit=2&cursor=" + s.Get("/calls?limit=1").At("next_cursor"): {own, broke},
	} {
		require.Equal(t, want, s.Get("/calls?"+query).Want(http.StatusOK).Each("items", "metadata.call_id"), query)
	}
	for _, query := range []string{"outcome=fine", "month=March", "day=2026-02-30", "month=2026-03&day=2026-04-01", "cursor=7", "agent=x", "skill=%00"} {
		s.Get("/calls?"+query).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	}
}
