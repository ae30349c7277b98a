package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/servertest"
)

func TestFinanceCorrectsClosesAndChecksWithoutScripts(t *testing.T) {
	now := clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	s := servertest.Start(t, func(setup *servertest.Setup) { setup.Clock = now })
	agent := s.Market(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), ""), "", "10")
	var call string
	for range 3 {
		call = "/calls/" + agent.Invoke("echo", object{}).Want(http.StatusOK).At("metadata.call_id")
	}
	now.Set(time.Date(2026, 4, 2, 9, 0, 0, 0, time.UTC))
	s.Person("finance@example.com", "finance")
	finance := browserOf(t, s, "finance@example.com")
	hidden := func(p page, name string) string { return p.find(`name="` + name + `" value="([^"]*)"`)[0] }
	doubleClick := func(path, says string, fields ...string) {
		fields = append(fields, "key", hidden(finance.get(path), "key"), "reason", "<b>Outage</b>")
		for range 2 {
			shown := finance.post(path, fields...).HTML
			require.Contains(t, shown, says)
			require.Contains(t, shown, "&lt;b&gt;Outage")
		}
	}

	require.Contains(t, finance.get("/").HTML, "The statements for March 2026 wait for review")
	require.Contains(t, finance.post(call, "reason", "").HTML, `aria-invalid="true"`)
	doubleClick(call, "for 1 call.")
	doubleClick("/billing/corrections/adjust", "Adjusted the costs of buyer.", "team", "buyer", "direction", "up", "amount", "1.005", "month", "2026-03")
	for _, team := range []string{"", "nobody"} {
		refused := finance.post("/billing/corrections/adjust", "team", team, "direction", "up", "amount", "1", "reason", "Kept as typed")
		require.Contains(t, refused.HTML, "Kept as typed")
		require.Contains(t, refused.HTML, `aria-invalid="true"`)
	}
	require.Contains(t, finance.post("/billing/statements/2026-03/close").HTML, "March 2026 is closed.")

	const span = "/billing/corrections/refund?skill=echo&since=2026-03-01T00:00&until=2026-05-01T00:00"
	preview := finance.get(span)
	require.Contains(t, preview.HTML, "Left out, as refunded already: 1 call.")
	now.Advance(time.Second)
	agent.Invoke("echo", object{}).Want(http.StatusOK)
	doubleClick(span, "for 2 calls.", "end", hidden(preview, "end"))
	require.Equal(t, "1.025", s.Balance("buyer", "spent"), "the call after the preview is still charged")
	require.Contains(t, finance.get("/billing/corrections/refund?skill=none&since=x").HTML, `aria-invalid="true"`)

	s.Member("buyer", "member")
	member := browserOf(t, s, "member@buyer.example")
	require.Contains(t, member.get("/teams/buyer/billing/statements").HTML, "S-000001")
	april := member.get("/teams/buyer/billing/statements/2026-04")
	behind := april.find(`<a href="([^"]*)">Refunds: echo, for March 2026</a>`)
	require.Len(t, behind, 1)
	require.Len(t, member.get(behind[0]).find(`href="(/calls/[^"]*)"`), 2)
	require.NotContains(t, member.get(call).HTML, "Refund this call")
	require.Equal(t, http.StatusForbidden, member.get("/billing/corrections").StatusCode)
	require.Contains(t, finance.post("/billing/proof").HTML, "The books agree")
}
