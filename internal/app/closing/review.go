package closing

import (
	"context"
	"slices"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/query"
)

// Period is a month of the books.
type Period struct {
	Month ledger.Month
	// Status is empty for a month that the books do not cover.
	Status ledger.Status
	// Cost is every team's, exactly.
	Cost money.Amount
	// ClosesAt is when a draft closes by itself. It is zero until finance has been told of it.
	ClosesAt time.Time
	// Closable is true of the earliest draft.
	Closable bool
}

// Review is every team's statement for one month.
type Review struct {
	Period
	Statements []ledger.Statement
	// Periods is every month, newest first.
	Periods []Period
}

// Periods lists the months of the books, newest first.
func (s *Service) Periods(ctx context.Context, actor authz.Actor) ([]Period, error) {
	if err := s.Authorize(actor, authz.ReadBilling, authz.Org()); err != nil {
		return nil, err
	}
	return s.periods(ctx)
}

func (s *Service) periods(ctx context.Context) (periods []Period, err error) {
	b, err := s.books(ctx)
	if err != nil {
		return nil, err
	}
	drafted, err := ledger.DraftTimes(s.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	costs, err := query.MonthCosts(s.DB.Read(ctx))
	for month := b.current; !month.Before(b.first); month = month.Add(-1) {
		p := Period{Month: month, Status: b.Status(month, b.current), Cost: costs[month.String()]}
		if at, told := drafted[month]; told && p.Status == ledger.Draft {
			p.ClosesAt = at.Add(ReviewTime)
		}
		p.Closable = p.Status == ledger.Draft && month == b.nextToClose()
		periods = append(periods, p)
	}
	return periods, err
}

func periodOf(periods []Period, month ledger.Month) Period {
	if i := slices.IndexFunc(periods, func(p Period) bool { return p.Month == month }); i >= 0 {
		return periods[i]
	}
	return Period{Month: month}
}

// Review gives a month's statements. Empty is the month that is next to close, or else the last that is over.
func (s *Service) Review(ctx context.Context, actor authz.Actor, month string) (r Review, err error) {
	if r.Periods, err = s.Periods(ctx, actor); err != nil {
		return r, err
	}
	r.Period = r.Periods[min(1, len(r.Periods)-1)]
	if next := slices.IndexFunc(r.Periods, func(p Period) bool { return p.Closable }); next >= 0 {
		r.Period = r.Periods[next]
	}
	if month != "" {
		asked, err := ledger.ParseMonth(month)
		if r.Period = periodOf(r.Periods, asked); err != nil || r.Status == "" {
			return r, err
		}
	}
	r.Statements, err = query.Statements(s.DB.Read(ctx), r.Month, r.Periods[0].Month, 0)
	return r, err
}
