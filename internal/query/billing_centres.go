package query

import (
	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
)

// NoCostCentre picks the days on which a team had none.
const NoCostCentre = "(none)"

// SpendingByCostCentre divides a month by the centre that each team had on each day. Note names the teams.
func SpendingByCostCentre(tx db.Tx, scope authz.Scope, month ledger.Month) (parts []Part, err error) {
	err = tx.Raw(`
		SELECT key, coalesce(nullif(key, ''), 'No cost centre') AS name,
			CASE WHEN count(*) > 3 THEN count(*) || ' teams' ELSE string_agg(t.name, ', ' ORDER BY amount DESC, t.id) END AS note,
			sum(calls)::bigint AS calls, sum(units)::bigint AS units, sum(amount)::bigint AS amount
		FROM (
			SELECT coalesce(c.code, '') AS key, e.team_id, sum(calls) AS calls, sum(units) AS units, sum(amount) AS amount
			FROM (?) e LEFT JOIN cost_centre_spans c ON c.team_id = e.team_id AND e.day >= c.from_day AND e.day < c.until_day GROUP BY 1, 2
		) d JOIN teams t ON t.id = d.team_id
		GROUP BY 1 ORDER BY 6 DESC, 1`,
		inScope(daysOf(tx, month), "team_id", scope).Select("team_id, day, "+dayTotals).Group("team_id, day")).Scan(&parts).Error
	return parts, err
}

// inCostCentre looks each row up among the centre's days. As a join, which IS TRUE prevents, PostgreSQL
// would expect few rows, and read the whole month for one page.
func inCostCentre(q *gorm.DB, month ledger.Month, code string) *gorm.DB {
	const among = `(e.team_id, e.day) IN (
		SELECT team_id, day FROM cost_centre_spans, (SELECT ?::date + n AS day FROM generate_series(0, 30) n) days
		WHERE day >= from_day AND day < until_day AND `
	if code == NoCostCentre {
		return q.Where(among+"code <> '') IS FALSE", month.First())
	}
	return q.Where("e.team_id = ANY (ARRAY(SELECT team_id FROM cost_centres WHERE code = ?))", code).
		Where(among+"code = ?) IS TRUE", month.First(), code)
}

// fewLines are quicker to fetch by team and sort than to find among all of a month's.
const fewLines = 10_000

// teamsOfSmallCentre lists the teams that were in a centre on any day of the month, and whether their lines are few.
func teamsOfSmallCentre(tx db.Tx, month ledger.Month, code string) (ids []int64, small bool, err error) {
	days := tx.Table("(SELECT id AS team_id, ?::date + n AS day FROM teams, generate_series(0, ?::int) n) e", month.First(), month.Last().Day()-1)
	if err = inCostCentre(days, month, code).Distinct().Pluck("team_id", &ids).Error; err == nil {
		err = tx.Raw("SELECT coalesce(sum(calls), 0) < ? FROM ledger_months WHERE month = ? AND team_id IN ?", fewLines, month.First(), ids).Row().Scan(&small)
	}
	return ids, small, err
}
