package query

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
)

// ChargeRow is one day's charges to one caller for one version of a skill.
type ChargeRow struct {
	Day      time.Time
	Team     string
	TeamName string
	// Caller is the name of the agent or person, and CallerID tells namesakes apart.
	Caller       string
	CallerID     string
	Skill        string
	Version      string
	ProviderTeam string
	Usage
}

// EachChargeRow streams a month's charges to the teams in scope. It reads no call records, since
// the ledger outlives them.
func EachChargeRow(tx db.Tx, scope authz.Scope, month ledger.Month, visit func(ChargeRow) error) error {
	const groups = "day, team_id, agent_id, user_id, version_id, provider_team_id"
	rows, err := tx.Raw(`
		SELECT e.day, t.slug, t.name, coalesce(a.name, u.name, ''),
			coalesce('agent:' || e.agent_id, 'user:' || u.email, 'system'),
			coalesce(s.name, ''), coalesce(v.version, ''), p.slug, e.calls, e.units, e.amount
		FROM (?) e
		JOIN teams t ON t.id = e.team_id
		JOIN teams p ON p.id = e.provider_team_id
		LEFT JOIN agents a ON a.id = e.agent_id
		LEFT JOIN users u ON u.id = e.user_id
		LEFT JOIN skill_versions v ON v.id = e.version_id
		LEFT JOIN skills s ON s.id = v.skill_id
		ORDER BY 1, 2, 4, 5, 6, e.version_id`,
		inScope(tx.Table("ledger_entries").Where("month = ? AND kind = ?", month.First(), ledger.KindCharge), "team_id", scope).
			Select(groups+", count(*) AS calls, sum(units)::bigint AS units, sum(amount)::bigint AS amount").Group(groups)).Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var r ChargeRow
		err := rows.Scan(&r.Day, &r.Team, &r.TeamName, &r.Caller, &r.CallerID, &r.Skill, &r.Version, &r.ProviderTeam,
			&r.Calls, &r.Units, &r.Amount)
		if err != nil {
			return err
		}
		if err := visit(r); err != nil {
			return err
		}
	}
	return rows.Err()
}
