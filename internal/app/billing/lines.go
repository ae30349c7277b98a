package billing

import (
	"context"
	"slices"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Ledger is a page of lines, with the totals of all pages.
type Ledger struct {
	Period
	paging.Page[query.LedgerLine]
	Kinds []query.KindTotal
	Total money.Amount
	// Costs is true if only charges and corrections were asked for. Amounts then read as on a bill:
	// a charge is positive. Otherwise money that leaves is negative.
	Costs bool
	// Records says which of the lines' calls are still on record.
	Records calls.Retention
}

// Lines lists a team's ledger, newest first. With no slug, it lists those of all teams that the reader may see.
func (s *Service) Lines(ctx context.Context, actor authz.Actor, slug string, filter LineFilter, page paging.Request) (l Ledger, err error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return l, err
	}
	var day time.Time
	if filter.Day != "" {
		if day, err = ledger.ParseDay(filter.Day); err != nil {
			return l, err
		}
		filter.Month = day.Format("2006-01")
	}
	err = s.snapshot(ctx, filter.Month, func(tx db.Tx, period Period) error {
		f, err := filter.resolve(tx)
		if err != nil {
			return err
		}
		if l.Records, err = calls.ReadRetention(tx); err != nil {
			return err
		}
		// Across teams, each earning would repeat a charge.
		f.Earnings = f.Earnings || slug != "" && filter.Kind == ""
		f.Month, f.Day, l.Period = period.Month, day, period
		l.Costs = !f.Earnings && !slices.ContainsFunc(f.Kinds, func(k ledger.Kind) bool { return slices.Contains(fundKinds, k) })
		// Finding that no line matches is the slowest search of all, and the totals know it at once.
		if l.Kinds, err = query.LedgerTotals(tx, scope, f); err == nil && len(l.Kinds) > 0 {
			l.Page, err = query.LedgerLines(tx, scope, f, page)
		}
		return err
	})
	l.addUp()
	return l, err
}

func (l *Ledger) addUp() {
	sign := money.Amount(1)
	if l.Costs {
		sign = -1
	}
	for i := range l.Items {
		l.Items[i].Amount *= sign
	}
	for i := range l.Kinds {
		l.Kinds[i].Amount *= sign
		l.Total += l.Kinds[i].Amount
	}
}
