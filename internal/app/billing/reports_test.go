package billing_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/billing"
	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

const februarySpend = 6*money.Cent + 1

func TestTeamMonth(t *testing.T) {
	f := newFixture(t).withUsage()
	report, err := f.TeamMonth(t.Context(), owner, "buyer", "2026-02", "", paging.Request{})
	require.NoError(t, err)
	require.False(t, report.Current)
	require.Equal(t, februarySpend, report.Spent)
	require.Equal(t, money.Unit, report.Earned)
	require.Equal(t, billing.Draft, report.State)
	require.Equal(t, []query.Part{{Key: "-words", Name: "-words", Note: "Seller", Usage: query.Usage{Calls: 3, Units: 6, Amount: februarySpend}}}, report.Spending.Items)
	require.Len(t, report.Days, 28)
	require.Equal(t, query.Usage{Calls: 1, Units: 1, Amount: money.Cent}, report.Days[27].Usage)
	require.Equal(t, februarySpend, report.Days[26].Amount+report.Days[27].Amount)

	_, err = f.TeamMonth(t.Context(), owner, "seller", "", "", paging.Request{})
	require.True(t, fault.Is(err, fault.Forbidden))
}

func TestOverview(t *testing.T) {
	f := newFixture(t).withUsage()
	all, err := f.Overview(t.Context(), finance, "2026-02")
	require.NoError(t, err)
	require.Len(t, all.Teams, 3)
	require.Equal(t, query.TeamTotals{Slug: "buyer", Name: "客服", MonthTotals: query.MonthTotals{
		Calls: 3, Granted: 10 * money.Unit, Spent: februarySpend, Earned: money.Unit, Available: 10*money.Unit - februarySpend - money.Cent,
	}}, all.Teams[1])
	require.Equal(t, query.TeamTotals{Slug: "idle", Name: "Idle"}, all.Teams[2])
	require.Equal(t, money.Unit+februarySpend, all.Total.Spent)
	require.Equal(t, all.Total.Spent, all.Total.Earned)

	own, err := f.Overview(t.Context(), owner, "2026-02")
	require.NoError(t, err)
	require.Equal(t, all.Teams[1:2], own.Teams)
}

func TestLines(t *testing.T) {
	f := newFixture(t).withUsage()
	read := func(kind string) (lines []string) {
		for page := (paging.Request{Limit: 2}); ; {
			got, err := f.Lines(t.Context(), owner, "buyer", billing.LineFilter{Month: "2026-02", Kind: kind}, page)
			require.NoError(t, err)
			for _, l := range got.Items {
				lines = append(lines, fmt.Sprint(l.Kind, " ", l.Amount, " ", l.By, " ", l.Provider, l.Memo))
			}
			if page.Cursor = got.Next; got.Next == "" {
				return lines
			}
		}
	}
	want := []string{
		"earning 1.00 助手 buyer", "charge -0.01 Owner seller", `charge -0.030001 =SUM(A1), "bot" seller`,
		`charge -0.02 =SUM(A1), "bot" seller`, "grant 10.00 Finance February",
	}
	require.Equal(t, want, read(""))
	require.Equal(t, want[:1], read("earning"))
	require.Equal(t, want[4:], read("grant"))
}
