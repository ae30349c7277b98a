package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestOwnerAnswersAnAlertAndSetsTheRules(t *testing.T) {
	s := servertest.Start(t)
	agent := s.Market(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), "output_schema: {type: object, required: [text]}"), "", "10")
	s.Member("maker", "owner")
	s.Member("maker", "member")
	s.Member("buyer", "owner")
	owner, member, buyer := browserOf(t, s, "owner@maker.example"), browserOf(t, s, "member@maker.example"), browserOf(t, s, "owner@buyer.example")
	agent.Invoke("echo", servertest.Object{})
	require.NoError(t, s.Running.App.Monitoring.Flush(t.Context()))
	require.NoError(t, s.Running.App.Alerting.Evaluate(t.Context()))
	const summary, tab = "echo 1.0.0 broke its output schema", "/skills/echo/alerts"
	button := func(verb string) string {
		return owner.get("/alerts").find(`action="(/skills/echo/alerts/\d+/` + verb + `[^"]*)"`)[0]
	}

	t.Log("the team reads it, its owner answers it, and a subscriber does neither")
	require.Contains(t, member.get(tab).HTML, summary)
	require.NotContains(t, member.get(tab).HTML, "/acknowledge")
	require.Equal(t, http.StatusForbidden, buyer.get(tab).StatusCode)
	require.NotContains(t, buyer.get("/alerts").HTML+buyer.get("/skills/echo/health").HTML, summary)
	for _, other := range []*browser{member, buyer} {
		require.NotContains(t, other.post(button("mute"), "minutes", "60").HTML, "Muted")
	}
	require.Contains(t, owner.get("/").HTML, "Yellow alert")
	muted := owner.post(button("mute"), "minutes", "60")
	require.Equal(t, "/alerts", muted.Request.URL.Path)
	require.Contains(t, muted.HTML, "Muted until")
	require.NotContains(t, owner.get("/").HTML, "Yellow alert")
	require.NotContains(t, owner.post(button("unmute")).HTML, "Muted until")
	require.Contains(t, owner.get("/").HTML, "Yellow alert")
	require.Contains(t, owner.post(button("acknowledge")).HTML, "Acknowledged by owner@maker.example")
	require.NotContains(t, owner.get("/").HTML, "Yellow alert")
	require.Subset(t, s.Get("/audit").Each("items", "action"), []string{"alert.mute", "alert.unmute", "alert.acknowledge"})

	t.Log("a refused form keeps what was typed")
	save := func(yellow string) page {
		return owner.post(owner.get(tab).find(`action="(/skills/echo/alert[^"/]*(?:/rules)?)"`)[0],
			append(strings.Fields("least_calls 7 orange_percent 30 orange_p95_ms 900 down_minutes 2 roll_back true yellow_percent"), yellow)...)
	}
	refused := save("ten")
	require.Contains(t, refused.HTML, "The yellow error rate is a percentage")
	require.Contains(t, refused.HTML, `value="900"`)
	require.Contains(t, save(" 2.5 %").HTML, "The alert rules are saved.")
	require.JSONEq(t, `{"least_calls": 7, "yellow_percent": 2.5, "orange_percent": 30, "orange_p95_ms": 900, "down_minutes": 2, "degrade": false, "roll_back": true}`,
		s.Get("/skills/echo/alert-rules").Body)
}
