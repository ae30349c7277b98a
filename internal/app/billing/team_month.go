package billing

import (
	"context"
	"time"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// TeamMonth is what a team had, paid and earned in a month.
type TeamMonth struct {
	Period
	query.TeamTotals
	Budget  budgeting.Budget
	Balance ledger.Balance
	// Days has every day of the month.
	Days     []DaySpending
	Spending Breakdown
}

// DaySpending is one date in the billing zone.
type DaySpending struct {
	Day time.Time
	query.Usage
}

// TeamMonth reports on a month such as 2026-12, or on this one if month is empty. Its spending is divided by one of SpendingSplits.
func (s *Service) TeamMonth(ctx context.Context, actor authz.Actor, slug, month, by string, page paging.Request) (m TeamMonth, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return m, err
	}
	if by, err = chooseSplit(by, SpendingSplits); err != nil {
		return m, err
	}
	err = s.snapshot(ctx, month, func(tx db.Tx, period Period) error {
		m.Period, m.Spending = period, Breakdown{Period: period, By: by, Kind: "cost"}
		totals, err := query.TotalsByTeam(tx, only(team.ID), m.Month)
		if err != nil {
			return err
		}
		m.TeamTotals = totals[0]
		if m.Balance, err = ledger.BalanceOf(tx, team.ID); err != nil {
			return err
		}
		if m.Budget, err = budgeting.BudgetWithin(tx, team.ID, m.Month, s.Clock.Now()); err != nil {
			return err
		}
		parts, err := query.Spending(tx, only(team.ID), m.Month, query.ByDay)
		if err != nil {
			return err
		}
		m.Days = everyDay(m.Month, parts)
		if by != "day" {
			if parts, err = query.Spending(tx, only(team.ID), m.Month, splits[by]); err != nil {
				return err
			}
		}
		return m.Spending.fill(parts, page)
	})
	return m, err
}

func everyDay(month ledger.Month, charged []query.Part) (days []DaySpending) {
	usage := map[string]query.Usage{}
	for _, part := range charged {
		usage[part.Key] = part.Usage
	}
	for day := month.First(); !day.After(month.Last()); day = day.AddDate(0, 0, 1) {
		days = append(days, DaySpending{day, usage[day.Format(time.DateOnly)]})
	}
	return days
}
