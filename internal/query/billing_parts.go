package query

import (
	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
)

// Part is a share of a month's spending or earnings.
type Part struct {
	// Key is what a filter of ledger lines knows the part by. It is empty for adjustments, where they belong to no part.
	Key  string
	Name string
	// Note is a skill's publisher, or whether a caller is an agent or a person.
	Note string
	Usage
}

// Split is a way to divide money into parts.
type Split struct{ groups, columns, joins string }

// Adjustments name who made them, but that is not who spent.
const ofCalls = "kind IN ('charge', 'refund')"

// The splits. A skill that changed hands within a month is one part, under its present publisher.
var (
	BySkill = Split{
		"CASE WHEN " + ofCalls + " THEN version_id END AS version_id",
		"coalesce(s.name, '') AS key, coalesce(s.name, 'Adjustments') AS name, coalesce(t.name, '') AS note",
		"LEFT JOIN skill_versions v ON v.id = version_id LEFT JOIN skills s ON s.id = v.skill_id LEFT JOIN teams t ON t.id = s.team_id",
	}
	ByCaller = Split{
		"CASE WHEN NOT " + ofCalls + " THEN NULL WHEN agent_id <> 0 THEN agent_id ELSE -user_id END AS caller",
		`coalesce('agent:' || a.id, 'user:' || -caller, '') AS key,
			coalesce(a.name, u.name, CASE WHEN caller IS NULL THEN 'Adjustments' ELSE 'System' END) AS name,
			CASE WHEN caller > 0 THEN 'Agent' WHEN caller < 0 THEN 'Person' ELSE '' END AS note`,
		"LEFT JOIN agents a ON a.id = caller LEFT JOIN users u ON u.id = -caller",
	}
	ByDay      = Split{"day", "to_char(day, 'YYYY-MM-DD') AS key, to_char(day, 'Dy, Mon FMDD') AS name, '' AS note", ""}
	ByCustomer = Split{"team_id", "t.slug AS key, t.name, '' AS note", "JOIN teams t ON t.id = team_id"}
)

// Spending divides what the teams in scope spent in a month, largest part first.
func Spending(tx db.Tx, scope authz.Scope, month ledger.Month, by Split) ([]Part, error) {
	return by.parts(tx, inScope(daysOf(tx, month), "team_id", scope))
}

// Earnings divides what the teams in scope earned in a month, largest part first.
func Earnings(tx db.Tx, scope authz.Scope, month ledger.Month, by Split) ([]Part, error) {
	return by.parts(tx, inScope(daysOf(tx, month).Where(ofCalls), "provider_team_id", scope))
}

func (by Split) parts(tx db.Tx, days *gorm.DB) (parts []Part, err error) {
	err = tx.Raw(`
		SELECT `+by.columns+`, sum(d.calls)::bigint AS calls, sum(d.units)::bigint AS units, sum(d.amount)::bigint AS amount
		FROM (? GROUP BY 1) d `+by.joins+` GROUP BY 1, 2, 3 ORDER BY 6 DESC, 1`,
		days.Select(by.groups+", "+dayTotals)).Scan(&parts).Error
	return parts, err
}
