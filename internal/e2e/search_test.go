package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func namesFound(c *st.Client, words string) []string {
	return c.Get("/skills?q="+url.QueryEscape(words)).Want(http.StatusOK).Each("items", "name")
}

func learnNow(t *testing.T, servers ...*st.Server) {
	for range 2 {
		for _, s := range servers {
			require.NoError(t, s.Running.App.Marketplace.Learn(t.Context()))
		}
	}
}

func TestFacetsCountWhatChoosingThemWouldFind(t *testing.T) {
	s, upstream := st.Start(t), st.Upstream(t, st.Echo)
	agent := s.Market(st.HTTPSpec("ledger_a", upstream, "category: money\ntags: [books, tax]"), "", "1")
	s.Publish("buyer", st.HTTPSpec("ledger_b", upstream, "category: money\ntags: [books]"), "").Want(http.StatusCreated)
	free := fmt.Sprintf("name: ledger_c\nversion: 1.0.0\ndescription: A skill for a test.\ncategory: text\nendpoints: {http: %q}", upstream)
	s.Publish("maker", free, "").Want(http.StatusCreated)
	s.Do(http.MethodPut, "/settings/catalogue", st.Object{"require_review": true}).Want(http.StatusOK)
	s.Publish("maker", st.HTTPSpec("ledger_hidden", upstream, "category: mergers\ntags: [books]"), "").Want(http.StatusCreated)
	agent.Invoke("ledger_b", st.Object{}).Want(http.StatusOK)
	require.NoError(t, s.Running.App.Monitoring.Flush(t.Context()))

	counts := func(query, facet string) (all []string) {
		reply := agent.Get("/skills?" + query).Want(http.StatusOK)
		for i, value := range reply.Each("facets."+facet, "value") {
			all = append(all, value+"="+reply.Each("facets."+facet, "count")[i])
		}
		return all
	}
	for _, words := range []string{"", "q=ledger&"} {
		require.Equal(t, []string{"money=2", "text=1"}, counts(words+"category=Money", "category"))
		require.Equal(t, []string{"money=1", "text=1"}, counts(words+"category=money&team=maker", "category"))
		require.Equal(t, []string{"books=2", "tax=1"}, counts(words+"tag=tax", "tag"))
		require.Equal(t, []string{"free=1", "paid=2", "0.01_to_0.10=2"}, counts(words+"price=free", "price"))
		require.Equal(t, []string{"http=1"}, counts(words+"price=free", "kind"))
		require.Empty(t, counts(words+"category=mergers", "team"))
	}
	require.Eventually(t, func() bool { return agent.Get("/skills?health=healthy").At("total") == "1" }, 10*time.Second, 20*time.Millisecond)
	require.Equal(t, []string{"healthy=1", "no_data=2"}, counts("health=failing", "health"))
	require.Equal(t, []string{"ledger_b", "ledger_a", "ledger_c"}, agent.Get("/skills?sort=usage").Each("items", "name"))
	first := agent.Get("/skills?sort=price&limit=2")
	require.Equal(t, []string{"ledger_c", "ledger_a"}, first.Each("items", "name"))
	last := agent.Get("/skills?sort=price&limit=2&cursor=" + first.At("next_cursor"))
	require.Equal(t, []string{"ledger_b"}, last.Each("items", "name"))
	require.Empty(t, last.At("next_cursor"))
	require.Empty(t, agent.Get("/skills?cursor=9223372036854775807").Want(http.StatusOK).Each("items", "name"))
	for _, bad := range []string{"price=cheap", "kind=perl", "health=well", "sort=luck"} {
		agent.Get("/skills?"+bad).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	}
}

func TestSearchLearnsFromOtherTeamsSuccessfulCalls(t *testing.T) {
	now := clock.At(time.Now())
	s, upstream := st.Start(t, func(setup *st.Setup) { setup.Clock = now }), st.Upstream(t, st.Echo)
	agent := s.Market(st.HTTPSpec("forecast", upstream, "input_schema: {type: object, additionalProperties: false}"), "", "10")
	const confidential = "security_policy: {data_classification: confidential}"
	s.Publish("maker", st.HTTPSpec("salaries", upstream, confidential), "").Want(http.StatusCreated)
	s.Post("/skills/salaries/subscribers/"+s.Subscribe("buyer", "salaries").At("id")+"/approve", nil).Want(http.StatusOK)
	replica := s.Replica()
	call := func(c *st.Client, skill, task string) {
		c.Post("/skills/"+skill+"/invoke", st.Object{"input": st.Object{}, "task": task}).Want(http.StatusOK)
	}
	stored := func() (all string) {
		require.NoError(t, s.Running.App.DB.Read(t.Context()).Raw("SELECT coalesce(string_agg(lesson::text, ''), '') FROM search_lessons").Scan(&all).Error)
		return all
	}

	for range 3 {
		call(agent, "forecast", "Should jo@corp.example pack umbrellas?")
	}
	call(s.Agent("maker"), "forecast", "boasting")
	call(agent, "salaries", "redundancies")
	agent.Post("/skills/forecast/invoke", st.Object{"input": st.Object{"wrong": 1}, "task": "failing"})
	require.Eventually(t, func() bool { return len(namesFound(replica.Client, "umbrella")) == 1 }, 20*time.Second, 50*time.Millisecond, "the jobs carry it over")
	learnNow(t, s, replica)
	require.JSONEq(t, `[{"team": 2, "terms": {"pack": 1, "umbrella": 1}}]`, stored())

	namesFound(agent, "forecast hailstones")
	call(agent, "forecast", "")
	now.Advance(time.Minute)
	namesFound(agent, "forecast blizzard")
	call(agent.On(replica.Client), "forecast", "")
	learnNow(t, replica, s)
	now.Advance(time.Minute)
	namesFound(agent, "forecast tornado")
	now.Advance(6 * time.Minute)
	call(agent, "forecast", "sunscreen")
	s.Running.App.Marketplace.Close()
	require.Contains(t, stored(), "sunscreen", "a stop writes what is left")
	learnNow(t, s, replica)
	for _, words := range []string{"hailstones", "blizzard"} {
		require.Equal(t, []string{"forecast"}, namesFound(replica.Client, words), words)
	}
	require.Empty(t, namesFound(s.Client, "tornado"), "the call came too long after the search")

	s.Publish("maker", st.Spec("forecast", "2.0.0", fmt.Sprintf("endpoints: {http: %q}\n%s", upstream, confidential)), "").Want(http.StatusCreated)
	s.Post("/skills/forecast/versions/2.0.0/promote", st.Object{}).Want(http.StatusOK)
	require.Empty(t, namesFound(s.Client, "umbrella"))
	learnNow(t, s)
	require.Equal(t, "[]", stored())
}

func TestDemandShowsOnceThreeTeamsHaveSearchedInVain(t *testing.T) {
	s := st.Start(t)
	for i, words := range []string{"Geocode postcodes", "postcode geocoding for jo@corp.example", "geocode postcodes"} {
		require.Empty(t, s.Get("/demand").Want(http.StatusOK).Each("items", "words"))
		team := fmt.Sprint("team-", i)
		s.Team(team)
		agent := s.Agent(team)
		for _, typed := range []string{"geoc", words, words} {
			require.Empty(t, namesFound(agent, typed))
		}
		learnNow(t, s)
	}
	require.NoError(t, s.Running.App.Marketplace.DeleteOldSearches(t.Context()))
	demand := s.Member("team-0", "maintainer").Get("/demand").Want(http.StatusOK)
	require.Equal(t, []string{"geocode postcodes"}, demand.Each("items", "words"))
	require.Equal(t, []string{"3"}, demand.Each("items", "teams"))
	for i := range 3 {
		for _, words := range []string{"yodelling", "zither"} {
			namesFound(s.Agent(fmt.Sprint("team-", i)), words)
		}
	}
	learnNow(t, s)
	var paged []string
	for cursor := ""; len(paged) == 0 || cursor != ""; {
		page := s.Get("/demand?limit=1&cursor=" + cursor).Want(http.StatusOK)
		require.Len(t, page.Each("items", "words"), 1)
		paged, cursor = append(paged, page.At("items.0.words")), page.At("next_cursor")
	}
	require.ElementsMatch(t, []string{"geocode postcodes", "yodelling", "zither"}, paged)
	s.Publish("team-0", st.HTTPSpec("geocoder", st.Upstream(t, st.Echo), ""), "").Want(http.StatusCreated)
	require.ElementsMatch(t, []string{"yodelling", "zither"}, s.Get("/demand").Each("items", "words"), "it is met")
}

func TestSearchLearnsOverMCP(t *testing.T) {
	s, agent, _ := echoMarket(t)
	agentID := s.Get("/teams/buyer/agents").Each("items", "id")[0]
	require.Empty(t, postMCP(t, agent, callMessage("text_echo", `{"text": "hi"}`, `"skillyard/task": "parrots"`)).At("error"))
	s.Do(http.MethodPatch, "/teams/buyer/agents/"+agentID, st.Object{"tool_mode": "search"}).Want(http.StatusOK)
	require.Empty(t, postMCP(t, agent, callMessage("find_skills", `{"query": "echo canyons"}`, "")).At("error"))
	require.Empty(t, postMCP(t, agent, callMessage("call_skill", `{"name": "text.echo", "arguments": {"text": "hi"}}`, "")).At("error"))
	learnNow(t, s)
	for _, words := range []string{"parrot", "canyon"} {
		require.Equal(t, []string{"text.echo"}, namesFound(s.Client, words), words)
	}
}
