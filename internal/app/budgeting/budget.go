package budgeting

import (
	"context"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/query"
)

// Use is a month's spending against a limit: a team's budget, or a cap.
type Use struct {
	Amount, Spent money.Amount
	// Forecast is what the whole month is expected to cost. Once the month is over, it is Spent.
	Forecast money.Amount

	dearestCall money.Amount
}

// Left is what has not been spent.
func (u Use) Left() money.Amount { return max(u.Amount-u.Spent, 0) }

// UsedUp reports whether calls are being refused: nothing is left, or too little for a skill that is in use.
func (u Use) UsedUp() bool { return u.Left() < u.dearestCall || u.Left() == 0 && u.Spent > 0 }

// AtRisk reports whether the forecast passes the limit.
func (u Use) AtRisk() bool { return u.Forecast > u.Amount }

// Budget is what a team may spend in a month: the balance that it began with, the month's grants and
// allowance and, while the month runs, its credit limit. The fields after Use are as they stand today.
type Budget struct {
	TeamID     int64
	Slug, Name string
	Month      ledger.Month
	Currency   string
	// Current is true while the month is running.
	Current bool
	Use
	CreditLimit, Allowance money.Amount
	AllowanceExpires       bool
	CostCentre             string
}

// Budget returns a team's budget for a month such as 2026-12, or for this one if month is empty.
func (s *Service) Budget(ctx context.Context, actor authz.Actor, slug, month string) (Budget, error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return Budget{}, err
	}
	budgets, err := budgetsIn(s.DB.Read(ctx), only(team.ID), month, s.Clock.Now())
	if err != nil {
		return Budget{}, err
	}
	return budgets[0], nil
}

// Budgets is Budget for every team that the actor may read, by name.
func (s *Service) Budgets(ctx context.Context, actor authz.Actor, month string) ([]Budget, error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadBilling, "")
	if err != nil {
		return nil, err
	}
	return budgetsIn(s.DB.Read(ctx), scope, month, s.Clock.Now())
}

// BudgetWithin is Budget for a report that has authorised its reader, and reads all its figures in one transaction.
func BudgetWithin(tx db.Tx, teamID int64, month ledger.Month, now time.Time) (Budget, error) {
	budgets, err := budgetsIn(tx, only(teamID), month.String(), now)
	if err != nil {
		return Budget{}, err
	}
	return budgets[0], nil
}

func budgetsIn(tx db.Tx, scope authz.Scope, monthText string, now time.Time) ([]Budget, error) {
	settings, err := ledger.ReadSettings(tx)
	if err != nil {
		return nil, err
	}
	month := settings.Month(now)
	if monthText != "" {
		if month, err = ledger.ParseMonth(monthText); err != nil {
			return nil, err
		}
	}
	teams, err := query.FundsByTeam(tx, scope, settings, month, now)
	budgets := make([]Budget, len(teams))
	for i, t := range teams {
		b := Budget{
			TeamID: t.TeamID, Slug: t.Slug, Name: t.Name, Month: month, Currency: settings.Currency, Current: month == settings.Month(now),
			Use:         Use{Amount: max(t.Funded, 0), Spent: t.Spent, Forecast: t.Spent},
			CreditLimit: t.CreditLimit, Allowance: t.Allowance, AllowanceExpires: t.AllowanceExpires, CostCentre: t.CostCentre,
		}
		if b.Current {
			b.Use = useOf(settings, now, t.Funded+t.CreditLimit, t.Spent, t.Pace)
		}
		budgets[i] = b
	}
	return budgets, err
}

func useOf(settings ledger.Settings, now time.Time, amount, spent money.Amount, pace query.Pace) Use {
	return Use{Amount: amount, Spent: spent, Forecast: settings.Forecast(now, spent, pace.Recent), dearestCall: pace.DearestCall}
}
