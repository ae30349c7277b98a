package billing

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/money"
	"skillyard/internal/query"
)

// TeamMonth is what a team paid and earned in a month.
type TeamMonth struct {
	Period
	Spent    money.Amount
	Earned   money.Amount
	BySkill  []query.SkillUsage
	ByDay    []query.DayUsage
	Earnings []query.SkillUsage
}

// TeamMonth reports on a month such as 2026-12, or on this one if month is empty.
func (s *Service) TeamMonth(ctx context.Context, actor authz.Actor, slug, month string) (report TeamMonth, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return report, err
	}
	if report.Period, err = s.period(ctx, month); err != nil {
		return report, err
	}
	scope := s.Policy.Scope(actor, authz.ReadBilling)
	err = s.DB.Tx(ctx, func(tx db.Tx) (err error) {
		// One snapshot, so that the days and the skills add up to the same while calls go on.
		if err = tx.Exec("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY").Error; err != nil {
			return err
		}
		if report.BySkill, err = query.SpendingBySkill(tx, scope, team.ID, report.Month); err != nil {
			return err
		}
		if report.ByDay, err = query.SpendingByDay(tx, scope, team.ID, report.Month); err != nil {
			return err
		}
		report.Earnings, err = query.EarningsBySkill(tx, scope, team.ID, report.Month)
		return err
	})
	report.Spent, report.Earned = total(report.BySkill), total(report.Earnings)
	return report, err
}

func total(rows []query.SkillUsage) (sum money.Amount) {
	for _, row := range rows {
		sum += row.Amount
	}
	return sum
}
