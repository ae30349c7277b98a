package query

import (
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// A team has a statement for each month from the one in which it was made.
const statementHeads = `
	SELECT t.id AS team_id, t.slug AS team, t.name AS team_name, cost_centre_on(t.id, @last) AS cost_centre,
		(SELECT coalesce(sum(funds - cost), 0)::bigint FROM ledger_months WHERE team_id = t.id AND month < @first) AS opening
	FROM teams t
	WHERE @team IN (0::bigint, t.id) AND (t.created_at < @end
		OR EXISTS (SELECT FROM ledger_months WHERE team_id = t.id AND month <= @first)
		OR EXISTS (SELECT FROM ledger_months WHERE provider_team_id = t.id AND month <= @first))
	ORDER BY t.slug`

const statementLines = `
	WITH costs AS (
		SELECT team_id, provider_team_id, version_id, kind, corrects, sum(calls) AS calls, sum(cost) AS cost FROM ledger_days
		WHERE day BETWEEN @first AND @last AND (@team = 0 OR team_id = @team OR provider_team_id = @team)
		GROUP BY 1, 2, 3, 4, 5
	), lines AS (
		SELECT side.team_id, section, kind, version_id, corrects, calls, cost AS amount
		FROM costs, LATERAL (VALUES (team_id, 'costs'), (provider_team_id, 'earnings')) side (team_id, section)
		UNION ALL
		SELECT team_id, 'funds', kind, 0, '', 0, funds FROM ledger_months WHERE month = @first AND funds <> 0 AND @team IN (0::bigint, team_id)
	)
	SELECT l.team_id, section, l.kind, coalesce(s.id, 0) AS skill_id, coalesce(s.name, '') AS skill, corrects,
		sum(calls)::bigint AS calls, sum(amount)::bigint AS exact
	FROM lines l LEFT JOIN skill_versions v ON v.id = l.version_id LEFT JOIN skills s ON s.id = v.skill_id
	GROUP BY 1, 2, 3, 4, 5, 6
	ORDER BY array_position(ARRAY['allowance', 'grant', 'expiry', 'charge', 'refund', 'debit', 'credit'], l.kind), 5, 6`

// Statements gives a month's statements: as they were issued if it is closed, and otherwise as they
// stand. current is the clock's month. A teamID of zero is every team. The caller has authorised it.
func Statements(tx db.Tx, month, current ledger.Month, teamID int64) ([]ledger.Statement, error) {
	settings, err := ledger.ReadSettings(tx)
	if err != nil {
		return nil, err
	}
	months, err := ledger.ReadMonths(tx)
	if err != nil {
		return nil, err
	}
	if months.Closed(month) {
		return ledger.IssuedStatements(tx, settings.Currency, month, teamID)
	}
	statements, err := compileStatements(tx, settings, month, teamID)
	for i := range statements {
		statements[i].Status = months.Status(month, current)
		statements[i].Round(settings.Currency)
	}
	return statements, err
}

func compileStatements(tx db.Tx, settings ledger.Settings, month ledger.Month, teamID int64) ([]ledger.Statement, error) {
	args := map[string]any{"team": teamID, "first": month.First(), "last": month.Last(), "end": settings.Start(month.Add(1).First())}
	var heads []struct {
		TeamID                     int64
		Team, TeamName, CostCentre string
		Opening                    money.Amount
	}
	if err := tx.Raw(statementHeads, args).Scan(&heads).Error; err != nil {
		return nil, err
	}
	statements, byTeam := make([]ledger.Statement, len(heads)), map[int64]*ledger.Statement{}
	for i, h := range heads {
		s := &statements[i]
		*s = ledger.Statement{Month: month, Currency: settings.Currency, TeamID: h.TeamID, Team: h.Team, TeamName: h.TeamName, CostCentre: h.CostCentre}
		s.Opening.Exact = h.Opening
		byTeam[h.TeamID] = s
	}
	var lines []struct {
		TeamID  int64
		Section string
		ledger.Line
	}
	err := tx.Raw(statementLines, args).Scan(&lines).Error
	for _, l := range lines {
		if s := byTeam[l.TeamID]; s != nil {
			section := s.Section(l.Section)
			section.Lines = append(section.Lines, l.Line)
		}
	}
	return statements, err
}
