package billing

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/money"
	"skillyard/internal/query"
)

// A budget is low if it would last fewer days than this.
const lowBudgetDays = 7

// LowBudget is a team that will soon be unable to pay.
type LowBudget struct {
	Slug, Name string
	Available  money.Amount
	DaysLeft   int64
}

// LowBudgets lists the teams that the actor may read whose budget is low, at their rate of spending
// this month or last month, whichever is higher.
func (s *Service) LowBudgets(ctx context.Context, actor authz.Actor) (low []LowBudget, err error) {
	settings, err := s.Settings(ctx)
	if err != nil {
		return nil, err
	}
	tx, scope, now := s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadBilling), s.Clock.Now()
	month := settings.Month(now)
	before, err := query.TotalsByTeam(tx, scope, month.Add(-1))
	if err != nil {
		return nil, err
	}
	earlierRate := map[string]money.Amount{}
	for _, team := range before {
		earlierRate[team.Slug] = team.Spent / money.Amount(month.First().AddDate(0, 0, -1).Day())
	}
	teams, err := query.TotalsByTeam(tx, scope, month)
	for _, team := range teams {
		perDay := max(earlierRate[team.Slug], team.Spent/money.Amount(settings.Day(now).Day()))
		if team.Available < perDay*lowBudgetDays {
			low = append(low, LowBudget{Slug: team.Slug, Name: team.Name, Available: team.Available, DaysLeft: int64(team.Available / perDay)})
		}
	}
	return low, err
}
