package billing

import (
	"cmp"
	"context"
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/money"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// A trend covers a year, less the empty months at its start, down to half a year.
const longestTrend, shortestTrend = 12, 6

// Overview is a month's totals for each team that the reader may see.
type Overview struct {
	Period
	Teams []query.TeamTotals
	Total query.MonthTotals
	// Trend ends with the month.
	Trend []query.MonthSpending
}

// Overview reports on a month such as 2026-12, or on this one if month is empty.
// Finance sees every team, and anyone else their own.
func (s *Service) Overview(ctx context.Context, actor authz.Actor, month string) (o Overview, err error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadBilling, "")
	if err != nil {
		return o, err
	}
	err = s.snapshot(ctx, month, func(tx db.Tx, period Period) (err error) {
		o.Period = period
		if o.Teams, err = query.TotalsByTeam(tx, scope, o.Month); err != nil {
			return err
		}
		o.Trend, err = query.SpendingByMonth(tx, scope, o.Month.Add(1-longestTrend), o.Month)
		return err
	})
	for len(o.Trend) > shortestTrend && o.Trend[0].Spent == 0 {
		o.Trend = o.Trend[1:]
	}
	for _, team := range o.Teams {
		o.Total.Calls += team.Calls
		o.Total.Granted += team.Granted
		o.Total.Spent += team.Spent
		o.Total.SpentBefore += team.SpentBefore
		o.Total.Earned += team.Earned
		o.Total.Available += team.Available
	}
	return o, err
}

// Page sorts the teams and cuts them to a page.
func (o Overview) Page(page paging.Request) (paging.Page[query.TeamTotals], error) {
	type row = query.TeamTotals
	return paging.Sorted(page, o.Teams, paging.Orders[row]{
		"name":      paging.ByName(func(t row) string { return t.Name }),
		"calls":     by(func(t row) int64 { return t.Calls }),
		"spent":     by(func(t row) money.Amount { return t.Spent }),
		"before":    by(func(t row) money.Amount { return t.SpentBefore }),
		"change":    by(row.Change),
		"earned":    by(func(t row) money.Amount { return t.Earned }),
		"net":       by(row.Net),
		"granted":   by(func(t row) money.Amount { return t.Granted }),
		"available": by(func(t row) money.Amount { return t.Available }),
	})
}

func by[T any, K cmp.Ordered](key func(T) K) func(a, b T) int {
	return func(a, b T) int { return cmp.Compare(key(a), key(b)) }
}

// Debts is who owes whom for a month. Total covers every page.
type Debts struct {
	Period
	paging.Page[query.Debt]
	Total money.Amount
	// Partial is true if some are owed by teams that the reader may not see.
	Partial bool
}

// Debts lists the pairs of teams of which the reader may see either.
func (s *Service) Debts(ctx context.Context, actor authz.Actor, month string, page paging.Request) (d Debts, err error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadBilling, "")
	if err != nil {
		return d, err
	}
	var all []query.Debt
	err = s.snapshot(ctx, month, func(tx db.Tx, period Period) (err error) {
		d.Period = period
		all, err = query.Debts(tx, scope, d.Month)
		return err
	})
	if err != nil {
		return d, err
	}
	for _, debt := range all {
		d.Total += debt.Amount
	}
	d.Partial = slices.ContainsFunc(all, func(d query.Debt) bool { return d.Owed })
	d.Page, err = paging.Sorted(page, all, paging.Orders[query.Debt]{
		"team":     paging.ByName(func(d query.Debt) string { return d.TeamName }),
		"provider": paging.ByName(func(d query.Debt) string { return d.ProviderName }),
		"calls":    by(func(d query.Debt) int64 { return d.Calls }),
		"amount":   by(func(d query.Debt) money.Amount { return d.Amount }),
	})
	return d, err
}
