package web_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/servertest"
)

// corrected has a closed February and an open March, with every kind of entry and a cost centre that changed.
func corrected(t *testing.T) *servertest.Server {
	now := clock.At(time.Date(2026, 2, 27, 12, 0, 0, 0, time.UTC))
	s := servertest.Start(t, func(setup *servertest.Setup) { setup.Clock = now })
	agent := s.Market(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), ""), "", "10")
	member := s.Member("buyer", "member")
	books := s.Running.App.Billing.DB
	post := func(refunded int, also func(*ledger.Desk, ledger.Parties) error) {
		require.NoError(t, books.Tx(t.Context(), func(tx db.Tx) error {
			refund := ledger.Entry{Kind: ledger.KindRefund, Memo: "Wrong answer"}
			var month time.Time
			require.NoError(t, tx.Raw(`SELECT team_id, provider_team_id, agent_id, version_id, call_id, amount, month FROM ledger_entries
				WHERE kind = 'charge' AND agent_id IS NOT NULL ORDER BY id OFFSET ? LIMIT 1`, refunded).Row().
				Scan(&refund.TeamID, &refund.ProviderTeamID, &refund.AgentID, &refund.VersionID, &refund.CallID, &refund.Amount, &month))
			refund.About = ledger.Month{Year: month.Year(), Month: month.Month()}
			desk, err := ledger.LockAll(tx, now)
			require.NoError(t, err)
			require.NoError(t, also(desk, ledger.Parties{TeamID: refund.TeamID, UserID: 1}))
			return desk.Post(&refund)
		}))
	}
	calls := func(days int) {
		for range days {
			for _, caller := range []*servertest.Client{agent, agent, member} {
				caller.Invoke("echo", object{}).Want(http.StatusOK)
			}
			now.Advance(24 * time.Hour)
		}
	}
	calls(1)
	post(0, func(d *ledger.Desk, p ledger.Parties) error {
		return d.Post(&ledger.Entry{Kind: ledger.KindDebit, Amount: 1, Parties: p}, &ledger.Entry{Kind: ledger.KindAllowance, Amount: money.Unit, Parties: p},
			&ledger.Entry{Kind: ledger.KindExpiry, Amount: money.Cent, Parties: p})
	})
	calls(3)
	post(1, func(d *ledger.Desk, p ledger.Parties) error {
		require.NoError(t, d.Close(d.Open.Add(-1)))
		return d.Post(&ledger.Entry{Kind: ledger.KindCredit, Amount: money.Cent, Parties: p})
	})
	_, err := books.Pool.Exec(t.Context(), `INSERT INTO cost_centres SELECT id, day::date, code FROM teams,
		(VALUES ('2026-02-28', 'R&D'), ('2026-03-02', '客服')) c (day, code) WHERE slug = 'buyer'`)
	require.NoError(t, err)
	return s
}

var (
	figureLink = regexp.MustCompile(`(?s)<a class="figure" href="([^"]+)">(.*?)</a>`)
	tags       = regexp.MustCompile(`<[^>]+>`)
)

func words(markup string) string { return strings.TrimSpace(tags.ReplaceAllString(markup, "")) }

func TestEveryFigureOpensToLinesThatAddUpToIt(t *testing.T) {
	s := corrected(t)
	s.Person("finance@example.com", "finance")
	s.Member("maker", "owner")
	for email, teams := range map[string][]string{"finance@example.com": {"buyer", "maker"}, "member@buyer.example": {"buyer"}, "owner@maker.example": {"maker"}} {
		reader, figures := browserOf(t, s, email), map[[2]string]bool{}
		reports := []string{"/billing?", "/billing/net?", "/billing/debts?", "/billing/by-cost-centre?"}
		for _, team := range teams {
			for _, report := range []string{"?by=skill&", "?by=agent&", "?by=day&", "/earnings?by=customer&", "/earnings?by=skill&", "/earnings?by=day&"} {
				reports = append(reports, "/teams/"+team+"/billing"+report)
			}
		}
		for _, report := range reports {
			for month, state := range map[string]string{"2026-02": ">Closed<", "2026-03": ">Open<"} {
				shown := reader.get(report + "month=" + month).HTML
				require.Contains(t, shown, state, report)
				for _, link := range figureLink.FindAllStringSubmatch(shown, -1) {
					figures[[2]string{html.UnescapeString(link[1]), words(link[2])}] = true
				}
			}
		}
		for _, link := range figureLink.FindAllStringSubmatch(reader.get("/billing/budgets").HTML+reader.get("/teams/"+teams[0]+"/billing/budget").HTML, -1) {
			figures[[2]string{html.UnescapeString(link[1]), words(link[2])}] = true
		}
		require.Greater(t, len(figures), 20)
		for figure := range figures {
			opensTo(t, reader, figure[0], figure[1])
		}
	}
}

func TestWhatACapHasCountedOpensToItsCalls(t *testing.T) {
	s := corrected(t)
	for _, kind := range []string{"agents", "subscriptions"} {
		id := s.Get("/teams/buyer/"+kind).Each("items", "id")[0]
		s.Do(http.MethodPut, "/teams/buyer/"+kind+"/"+id+"/cap", object{"monthly_cap": "5"}).Want(http.StatusOK)
	}
	reader := browserOf(t, s, "member@buyer.example")
	var figures []string
	for _, link := range figureLink.FindAllStringSubmatch(reader.get("/teams/buyer/billing/caps").HTML, -1) {
		figures = append(figures, words(link[2]))
		opensTo(t, reader, html.UnescapeString(link[1]), words(link[2]))
	}
	// The late refund is February's, so it gives no room back.
	require.Equal(t, []string{"$0.08", "$0.12"}, figures)
}

func opensTo(t *testing.T, reader *browser, address, figure string) {
	lines := reader.get(address)
	if !strings.Contains(figure, "$") {
		require.Regexp(t, `(Charge|Earning) <small>`+figure+` calls?<`, lines.HTML, address)
		return
	}
	require.Equal(t, figure, words(lines.find(`(?s)<span id="total">(.*?)</dd>`)[0]), address)
	plain := strings.NewReplacer("$", "", "−", "")
	parse := func(text string) money.Amount {
		amount, err := money.Parse(plain.Replace(text))
		require.NoError(t, err)
		if strings.HasPrefix(text, "−") {
			return -amount
		}
		return amount
	}
	var sum money.Amount
	for _, cell := range lines.find(`(?s)<td class="number">(.*?)</td>`) {
		sum += parse(words(cell))
	}
	require.Equal(t, parse(figure), sum, address)
}

func TestReportsCountCorrections(t *testing.T) {
	s := corrected(t)
	teams := s.Get("/billing/teams").Want(http.StatusOK)
	for path, want := range map[string]string{
		"state": "open", "total.calls": "6", "total.spent": "0.09", "total.spent_before": "0.100001", "total.change": "-0.010001",
		"total.earned": "0.10", "total.net": "0.01",
	} {
		require.Equal(t, want, teams.At(path), path)
	}
	require.Equal(t, []string{"0.00", "0.00", "0.00", "0.00", "0.100001", "0.09"}, teams.Each("trend", "spent"))
	require.Equal(t, []string{"maker", "buyer"}, s.Get("/billing/teams?order=-net").Each("items", "team"))
	for path, amounts := range map[string][]string{
		"/billing/debts":                            {"0.10"},
		"/billing/by-cost-centre?month=2026-02":     {"0.06", "0.040001"},
		"/teams/buyer/spending?by=agent":            {"0.06", "0.04", "-0.01"},
		"/teams/buyer/spending?by=day":              {"-0.03", "0.06", "0.06"},
		"/teams/maker/earnings":                     {"0.10"},
		"/billing/ledger?corrects=2026-02":          {"0.02"},
		"/teams/maker/ledger?day=2026-03-03":        {"-0.02"},
		"/billing/ledger?month=2026-02&kind=funds":  {"-0.01", "1.00", "10.00"},
		"/billing/ledger?day=2026-02-28&kind=funds": {"-0.01", "1.00"},
		"/billing/ledger?skill=unknown":             nil,
		"/billing/ledger?team=unknown":              nil,
	} {
		require.Equal(t, amounts, s.Get(path).Want(http.StatusOK).Each("items", "amount"), path)
	}
	for _, path := range []string{"ledger?kind=gift", "ledger?caller=7", "ledger?subscription=x", "ledger?day=3", "ledger?corrects=x", "ledger?cursor=x", "teams?order=x", "debts?month=13"} {
		s.Get("/billing/"+path).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	}

	for filter, total := range map[string]string{"": "-0.09", "kind=net": "0.01", "kind=net&team=buyer": "0.01"} {
		var paged []string
		for cursor := ""; len(paged) == 0 || cursor != ""; {
			page := s.Get("/billing/ledger?" + filter + "&limit=3&cursor=" + cursor)
			require.Equal(t, total, page.At("total"))
			paged, cursor = append(paged, page.Each("items", "id")...), page.At("next_cursor")
		}
		require.Equal(t, s.Get("/billing/ledger?"+filter).Each("items", "id"), paged, filter)
	}

	const inCentre = "/billing/ledger?kind=earning&cost_centre=R%26D"
	require.Equal(t, "0.06", s.Get(inCentre).At("total"))
	require.Equal(t, "0.00", s.Member("maker", "owner").Get(inCentre).At("total"))

	s.Team("other")
	outsider := s.Member("other", "owner")
	for _, path := range []string{"ledger?team=buyer", "ledger?provider_team=maker&kind=earning", "debts", "by-cost-centre"} {
		reply := outsider.Get("/billing/" + path).Want(http.StatusOK)
		require.Empty(t, reply.Each("items", "amount"), path)
		require.Equal(t, "0.00", reply.At("total"), path)
	}
}
