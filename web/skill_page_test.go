package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestASkillsPageShowsOnlyTheNeighboursThatTheReaderMaySee(t *testing.T) {
	s, maker, buyer := makerAndBuyer(t, "")
	upstream := servertest.Upstream(t, servertest.Echo)
	publish := func(name, more string) {
		s.Publish("maker", servertest.HTTPSpec(name, upstream, more), "").Want(http.StatusCreated)
	}
	s.Do(http.MethodPut, "/settings/catalogue", object{"require_review": true}).Want(http.StatusOK)
	publish("private_part", "dependencies: [echo]")
	s.Do(http.MethodPut, "/settings/catalogue", object{"require_review": false}).Want(http.StatusOK)
	publish("Open-User", `dependencies: [echo, private_part]`+"\n"+`output_schema: {type: object, description: "\\u0000"}`)
	publish("standby", "fallback_skill: echo")
	s.Publish("maker", "name: weather\nversion: 1.0.0\ndescription: Forecasts rain.\nendpoints: {http: '"+upstream+"'}", "").Want(http.StatusCreated)
	listed := func(p page, title string) []string {
		section := p.find(`(?s)<h2>` + title + `</h2>(.*?)</section>`)
		require.Len(t, section, 1, title)
		return page{HTML: section[0]}.find(`href="/skills/([^"]+)"`)
	}

	require.Equal(t, []string{"Open-User", "private_part", "standby"}, listed(maker.get("/skills/echo"), "Used by"))
	require.Equal(t, []string{"echo", "private_part"}, listed(maker.get("/skills/Open-User"), "Uses"))
	require.Equal(t, []string{"Open-User", "standby"}, listed(buyer.get("/skills/echo"), "Used by"))
	require.ElementsMatch(t, []string{"Open-User", "standby"}, listed(buyer.get("/skills/echo"), "Similar skills"))
	require.Equal(t, []string{"echo"}, listed(buyer.get("/skills/Open-User"), "Uses"))
	require.NotContains(t, buyer.get("/skills/Open-User").HTML, "private_part")
	for _, tab := range []string{"/pulse", "/connect", "/openapi.json"} {
		require.Equal(t, http.StatusNotFound, buyer.get("/skills/private_part"+tab).StatusCode, tab)
	}
	require.Contains(t, buyer.get("/skills/standby/pulse").HTML, "It has not run in the last 24 hours.")
}

func TestConnectSaysWhatStandsInTheWay(t *testing.T) {
	s, _ := market(t, "")
	s.Team("poor")
	s.Member("poor", "owner")
	s.Member("poor", "member")
	s.Person("loner@example.com", "")
	owner, member := browserOf(t, s, "owner@poor.example"), browserOf(t, s, "member@poor.example")

	require.Contains(t, browserOf(t, s, "loner@example.com").get("/skills/echo/connect").HTML, "you are in none")
	require.Contains(t, member.get("/skills/echo").HTML, `href="/teams/poor/members">your team`)
	require.Contains(t, owner.post("/skills/echo/connect", "name", "Early").HTML, "does not subscribe")
	require.Equal(t, http.StatusForbidden, owner.get("/skills/echo/connect?team=buyer").StatusCode)

	require.Contains(t, owner.post("/skills/echo", "team", "poor").HTML, "A call needs $0.02, and poor has $0.00.")
	require.Contains(t, member.get("/skills/echo/connect").HTML, "For a key, ask one of")
	require.Equal(t, http.StatusForbidden, member.post("/skills/echo/connect", "name", "Mine").StatusCode)
	require.Equal(t, []string{"name"}, owner.post("/skills/echo/connect", "name", " ").find(`class="field-error" id="field-(\w+)-note"`))
	require.Empty(t, s.Get("/teams/poor/agents").Each("items", "name"))
	s.Grant("poor", "1")
	require.NotContains(t, owner.get("/skills/echo/connect").HTML, "Not enough budget")
}

func TestASkillForOtherTeamsShowsNowhere(t *testing.T) {
	s, _, buyer := makerAndBuyer(t, "")
	upstream := servertest.Upstream(t, servertest.Echo)
	s.Team("friend")
	s.Member("friend", "owner")
	friend := browserOf(t, s, "owner@friend.example")
	publish := func(spec string) {
		s.Post("/teams/maker/skills", servertest.Form{"spec": spec, "promote": true}).Want(http.StatusCreated)
	}
	publish(servertest.HTTPSpec("takeover_part", upstream, "dependencies: [echo]\ncategory: mergers\ntags: [quietly]"))
	publish(servertest.HTTPSpec("front", upstream, ""))
	publish(servertest.Spec("front", "2.0.0", "endpoints: {http: '"+upstream+"'}\ndependencies: [takeover_part]\nfallback_skill: takeover_part"))
	s.Do(http.MethodPatch, "/skills/takeover_part/access", object{"visibility": "teams", "teams": []string{"friend"}}).Want(http.StatusOK)

	for _, path := range []string{"/skills", "/skills?q=takeovr", "/skills/echo", "/skills/front", "/skills/takeover_prat"} {
		require.Contains(t, friend.get(path).HTML, "takeover_part", path)
		require.NotRegexp(t, "takeover_part|mergers|quietly|and 1 more", buyer.get(path).HTML, path)
	}
	for _, tab := range []string{"/versions", "/releases", "/try", "/connect", "/reviews", "/openapi.json"} {
		require.NotContains(t, buyer.get("/skills/front"+tab).HTML, "takeover_part", tab)
		require.Equal(t, http.StatusNotFound, buyer.get("/skills/takeover_part"+tab).StatusCode, tab)
	}
	for _, path := range []string{"/skills", "/skills/front", "/skills/takeover_prat"} {
		require.NotRegexp(t, "takeover_part|mergers|quietly", s.Agent("buyer").Get(path).Body, path)
	}
}

func TestAHintIsItsDescriptionAndThenItsRules(t *testing.T) {
	_, _, buyer := makerAndBuyer(t, "input_schema: {type: object, properties: {rows: {type: integer, description: How many.}}}")
	require.Subset(t, buyer.get("/skills/echo/try").find(`<p class="hint">(.*?)</p>`), []string{"How many.", "Whole number"})
}

func TestATitleIsShownUnlessItRespellsTheName(t *testing.T) {
	s, _, buyer := makerAndBuyer(t, "title: 订单退款")
	s.Publish("maker", servertest.HTTPSpec("word_stats", servertest.Upstream(t, servertest.Echo), "title: Word Stats"), "").Want(http.StatusCreated)
	for _, path := range []string{"/skills", "/skills/echo"} {
		require.Contains(t, buyer.get(path).HTML, "<strong>订单退款</strong> · A skill", path)
	}
	require.NotContains(t, buyer.get("/skills").HTML, "Word Stats")
}

func TestAHugeNameGetsNoSuggestion(t *testing.T) {
	_, agent := market(t, "")
	require.Contains(t, agent.Get("/skills/ecko___").Want(http.StatusNotFound).Body, "Did you mean")
	require.NotContains(t, agent.Get("/skills/ecko"+strings.Repeat("_", 200)).Want(http.StatusNotFound).Body, "Did you mean")
}
