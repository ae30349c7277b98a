package e2e_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/money"
	"skillyard/internal/servertest"
)

func TestBrowserChargesEachTeamForLastMonth(t *testing.T) {
	demo := servertest.Start(t, func(setup *servertest.Setup) { setup.Demo, setup.AdminToken = true, "" })
	finance := newVisitor(t, startBrowser(t), demo.URL)
	finance.open("/sign-in")
	finance.follow("Demo Finance")

	finance.follow("Last month's totals")
	require.NotContains(t, finance.text(".stepper"), "Open")
	shown, figures := map[string]money.Amount{}, map[string]string{}
	var all money.Amount
	for _, row := range finance.page.MustElements(`[aria-label="Teams"] tbody tr:not(.total)`) {
		slug, figure := *row.MustElement("a").MustAttribute("title"), row.MustElement("td:nth-child(4)").MustText()
		if spent := amountIn(t, figure); spent != 0 {
			shown[slug], figures[slug] = spent, strings.TrimSpace(figure)
			all += spent
		}
	}
	require.Greater(t, len(shown), 1)
	require.Equal(t, all, amountIn(t, finance.text(".stats .figure")))

	rows, err := csv.NewReader(strings.NewReader(finance.download("Export CSV"))).ReadAll()
	require.NoError(t, err)
	exported := map[string]money.Amount{}
	for _, row := range rows[1:] {
		exported[row[slices.Index(rows[0], "team")]] += amountIn(t, row[slices.Index(rows[0], "amount")])
	}
	require.Equal(t, shown, exported)

	finance.follow(figures["support"])
	require.Equal(t, figures["support"], finance.text("#total"))
	skill := finance.text(".line a")
	finance.follow(skill)
	finance.sees("Call to " + skill)
}

func amountIn(t *testing.T, text string) money.Amount {
	digits := strings.NewReplacer("$", "", ",", "", "−", "-").Replace(strings.TrimSpace(text))
	digits, negative := strings.CutPrefix(digits, "-")
	amount, err := money.Parse(digits)
	require.NoError(t, err, text)
	if negative {
		return -amount
	}
	return amount
}
