package query

import (
	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// Usage adds up charges and their corrections. Calls and Units count what was charged, refunded or not.
// Free calls make no entry in the ledger, so they are not counted.
type Usage struct {
	Calls  int64
	Units  int64
	Amount money.Amount
}

const (
	paidCalls = "coalesce(sum(calls) FILTER (WHERE kind = 'charge'), 0)::bigint AS calls"
	dayTotals = paidCalls + ", coalesce(sum(units) FILTER (WHERE kind = 'charge'), 0)::bigint AS units, sum(cost)::bigint AS amount"
)

func daysOf(tx db.Tx, month ledger.Month) *gorm.DB {
	return tx.Table("ledger_days").Where("day BETWEEN ? AND ?", month.First(), month.Last())
}

// MonthTotals is how a month moved money, and, in Available, what is left to spend now.
type MonthTotals struct {
	Calls int64
	// Granted includes allowances.
	Granted money.Amount
	Spent   money.Amount
	// SpentBefore is Spent in the month before.
	SpentBefore money.Amount
	Earned      money.Amount
	Available   money.Amount
}

// Change is how much more was spent than in the month before.
func (t MonthTotals) Change() money.Amount { return t.Spent - t.SpentBefore }

// Net is what is owed to a team or, below zero, what it owes.
func (t MonthTotals) Net() money.Amount { return t.Earned - t.Spent }

// TeamTotals is one team's month.
type TeamTotals struct {
	Slug string
	Name string
	MonthTotals
}

// TotalsByTeam gives every team in scope its month, biggest spender first.
func TotalsByTeam(tx db.Tx, scope authz.Scope, month ledger.Month) (rows []TeamTotals, err error) {
	in := func(month ledger.Month, team, columns string) *gorm.DB {
		return inScope(tx.Table("ledger_months").Where("month = ?", month.First()), team, scope).Select(team + " AS id, " + columns).Group(team)
	}
	err = tx.Raw(`
		SELECT t.slug, t.name, coalesce(p.calls, 0) AS calls, coalesce(p.granted, 0)::bigint AS granted,
			coalesce(p.cost, 0)::bigint AS spent, coalesce(b.cost, 0)::bigint AS spent_before, coalesce(r.cost, 0)::bigint AS earned,
			a.balance + a.credit_limit - a.held AS available
		FROM (?) t
		JOIN accounts a ON a.team_id = t.id AND a.kind = 'budget'
		LEFT JOIN (?) p ON p.id = t.id
		LEFT JOIN (?) b ON b.id = t.id
		LEFT JOIN (?) r ON r.id = t.id
		ORDER BY 5 DESC, t.slug`,
		inScope(tx.Table("teams"), "id", scope),
		in(month, "team_id", paidCalls+", sum(cost) AS cost, sum(greatest(funds, 0)) AS granted"),
		in(month.Add(-1), "team_id", "sum(cost) AS cost"),
		in(month, "provider_team_id", "sum(cost) AS cost")).Scan(&rows).Error
	return rows, err
}

// MonthSpending is what the teams in scope spent in one month.
type MonthSpending struct {
	Month ledger.Month
	Spent money.Amount
}

// SpendingByMonth covers each month from first to last, those without entries too.
func SpendingByMonth(tx db.Tx, scope authz.Scope, first, last ledger.Month) (months []MonthSpending, err error) {
	var rows []struct {
		Name  string
		Spent money.Amount
	}
	err = tx.Raw(`SELECT to_char(month, 'YYYY-MM') AS name, spent FROM (?) m`,
		inScope(tx.Table("ledger_months"), "team_id", scope).Where("month BETWEEN ? AND ?", first.First(), last.First()).
			Select("month, sum(cost)::bigint AS spent").Group("month")).Scan(&rows).Error
	spent := map[string]money.Amount{}
	for _, row := range rows {
		spent[row.Name] = row.Spent
	}
	for month := first; !last.Before(month); month = month.Add(1) {
		months = append(months, MonthSpending{month, spent[month.String()]})
	}
	return months, err
}

// Debt is what one team owes another for a month's calls, after refunds.
type Debt struct {
	Team, TeamName         string
	Provider, ProviderName string
	Calls                  int64
	Amount                 money.Amount
	// Owed is true if the reader sees it only as the provider.
	Owed bool
}

// Debts lists who owes whom, where either is in scope, largest first.
func Debts(tx db.Tx, scope authz.Scope, month ledger.Month) (rows []Debt, err error) {
	pairs := tx.Table("ledger_months").Where("month = ? AND provider_team_id <> 0", month.First())
	if !scope.All {
		pairs = pairs.Where("team_id IN ? OR provider_team_id IN ?", scope.TeamIDs, scope.TeamIDs)
	}
	err = tx.Raw(`
		SELECT t.slug AS team, t.name AS team_name, p.slug AS provider, p.name AS provider_name, calls, amount, t.id NOT IN (?) AS owed
		FROM (?) m JOIN teams t ON t.id = m.team_id JOIN teams p ON p.id = m.provider_team_id
		ORDER BY amount DESC, t.id, p.id`,
		inScope(tx.Table("teams"), "id", scope).Select("id"),
		pairs.Select("team_id, provider_team_id, "+paidCalls+", sum(cost)::bigint AS amount").Group("team_id, provider_team_id")).Scan(&rows).Error
	return rows, err
}
