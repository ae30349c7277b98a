package billing

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// Overview is a month's totals for each team that the reader may see.
type Overview struct {
	Period
	Teams []query.TeamTotals
	Total query.MonthTotals
}

// Overview reports on a month such as 2026-12, or on this one if month is empty.
// Finance sees every team, and anyone else their own.
func (s *Service) Overview(ctx context.Context, actor authz.Actor, month string) (overview Overview, err error) {
	scope, err := s.readable(ctx, actor, "")
	if err != nil {
		return overview, err
	}
	if overview.Period, err = s.period(ctx, month); err != nil {
		return overview, err
	}
	overview.Teams, err = query.TotalsByTeam(s.DB.Read(ctx), scope, overview.Month)
	for _, team := range overview.Teams {
		overview.Total.Calls += team.Calls
		overview.Total.Granted += team.Granted
		overview.Total.Spent += team.Spent
		overview.Total.Earned += team.Earned
		overview.Total.Available += team.Available
	}
	return overview, err
}
