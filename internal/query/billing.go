package query

import (
	"time"

	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// Usage adds up charges. Free calls make no entry in the ledger, so they are not counted.
type Usage struct {
	Calls  int64
	Units  int64
	Amount money.Amount
}

const usageColumns = "count(*) AS calls, sum(units)::bigint AS units, sum(amount)::bigint AS amount"

func charges(tx db.Tx, month ledger.Month) *gorm.DB {
	return tx.Table("ledger_entries").Where("month = ? AND kind = ?", month.First(), ledger.KindCharge)
}

// SkillUsage is the charges for one skill between two teams. Team is the other team's slug.
type SkillUsage struct {
	Skill string
	Team  string
	Usage
}

// SpendingBySkill is what a team paid in a month, largest first.
func SpendingBySkill(tx db.Tx, scope authz.Scope, teamID int64, month ledger.Month) ([]SkillUsage, error) {
	return usageBySkill(tx, inScope(charges(tx, month).Where("team_id = ?", teamID), "team_id", scope), "provider_team_id")
}

// EarningsBySkill is what a team was paid in a month, by skill and customer, largest first.
func EarningsBySkill(tx db.Tx, scope authz.Scope, teamID int64, month ledger.Month) ([]SkillUsage, error) {
	return usageBySkill(tx, inScope(charges(tx, month).Where("provider_team_id = ?", teamID), "provider_team_id", scope), "team_id")
}

func usageBySkill(tx db.Tx, entries *gorm.DB, otherTeam string) (rows []SkillUsage, err error) {
	err = tx.Raw(`
		SELECT s.name AS skill, t.slug AS team,
			sum(calls)::bigint AS calls, sum(units)::bigint AS units, sum(amount)::bigint AS amount
		FROM (?) e
		JOIN skill_versions v ON v.id = e.version_id
		JOIN skills s ON s.id = v.skill_id
		JOIN teams t ON t.id = e.other
		GROUP BY 1, 2 ORDER BY 5 DESC, 1, 2`,
		entries.Select("version_id, "+otherTeam+" AS other, "+usageColumns).Group("version_id, other")).Scan(&rows).Error
	return rows, err
}

// DayUsage is the charges of one date in the billing zone.
type DayUsage struct {
	Day time.Time
	Usage
}

// SpendingByDay is what a team paid on each day of a month, days without charges included.
func SpendingByDay(tx db.Tx, scope authz.Scope, teamID int64, month ledger.Month) ([]DayUsage, error) {
	var charged []DayUsage
	err := inScope(charges(tx, month).Where("team_id = ?", teamID), "team_id", scope).
		Select("day, " + usageColumns).Group("day").Scan(&charged).Error
	var days []DayUsage
	for day := month.First(); day.Month() == month.Month; day = day.AddDate(0, 0, 1) {
		days = append(days, DayUsage{Day: day})
	}
	for _, d := range charged {
		days[d.Day.Day()-1].Usage = d.Usage
	}
	return days, err
}

// MonthTotals is how a month moved money, and, in Available, what is left to spend now.
type MonthTotals struct {
	Calls     int64
	Granted   money.Amount
	Spent     money.Amount
	Earned    money.Amount
	Available money.Amount
}

// TeamTotals is one team's month.
type TeamTotals struct {
	Slug string
	Name string
	MonthTotals
}

// TotalsByTeam gives every team in scope its month, biggest spender first.
func TotalsByTeam(tx db.Tx, scope authz.Scope, month ledger.Month) (rows []TeamTotals, err error) {
	entries := tx.Table("ledger_entries").Where("month = ?", month.First())
	if !scope.All {
		entries = entries.Where("team_id IN ? OR provider_team_id IN ?", scope.TeamIDs, scope.TeamIDs)
	}
	err = tx.Raw(`
		WITH flows AS (?), paid AS (
			SELECT team_id, sum(calls) FILTER (WHERE kind = 'charge') AS calls,
				sum(amount) FILTER (WHERE kind = 'charge') AS spent, sum(amount) FILTER (WHERE kind = 'grant') AS granted
			FROM flows GROUP BY 1
		), received AS (
			SELECT provider_team_id, sum(amount) AS earned FROM flows WHERE kind = 'charge' GROUP BY 1
		)
		SELECT t.slug, t.name, coalesce(p.calls, 0)::bigint AS calls, coalesce(p.granted, 0)::bigint AS granted,
			coalesce(p.spent, 0)::bigint AS spent, coalesce(r.earned, 0)::bigint AS earned, a.balance - a.held AS available
		FROM (?) t
		JOIN accounts a ON a.team_id = t.id AND a.kind = 'budget'
		LEFT JOIN paid p ON p.team_id = t.id
		LEFT JOIN received r ON r.provider_team_id = t.id
		ORDER BY 5 DESC, t.slug`,
		entries.Select("team_id, provider_team_id, kind, "+usageColumns).Group("team_id, provider_team_id, kind"),
		inScope(tx.Table("teams"), "id", scope)).Scan(&rows).Error
	return rows, err
}
