package query

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/paging"
)

// LedgerLine is an entry as one team sees it.
type LedgerLine struct {
	ID int64
	At time.Time
	// Kind is "grant", "charge" or, for a charge that the team received, "earning".
	Kind string
	// Amount is negative when the team paid.
	Amount money.Amount
	// By is the agent or person who called, or who granted.
	By   string
	Memo string
	// The rest is empty for a grant. OtherTeam is a slug.
	CallID    uuid.UUID
	Skill     string
	Version   string
	Units     int64
	OtherTeam string
}

// LineKinds are the values of LedgerLine.Kind.
var LineKinds = []string{"grant", "charge", "earning"}

// LedgerLines lists a team's entries in a month, newest first, of one kind or, if that is empty, of all.
func LedgerLines(tx db.Tx, scope authz.Scope, teamID int64, month ledger.Month, kind string, page paging.Request) (paging.Page[LedgerLine], error) {
	before, err := page.Number()
	if err != nil {
		return paging.Page[LedgerLine]{}, err
	}
	// Each side is cut to a page along its own index before anything is joined.
	side := func(team, columns string) any {
		q := inScope(tx.Table("ledger_entries").Where("month = ? AND "+team+" = ?", month.First(), teamID), team, scope).
			Select("id, at, memo, call_id, units, version_id, agent_id, user_id, " + columns)
		q = tx.Table("(?) s", q)
		if kind != "" {
			q = q.Where("kind = ?", kind)
		}
		if before > 0 {
			q = q.Where("id < ?", before)
		}
		return q.Order("id DESC").Limit(page.Size() + 1)
	}
	q := tx.Table("((?) UNION ALL (?)) e",
		side("team_id", "kind, CASE kind WHEN 'charge' THEN -amount ELSE amount END AS amount, provider_team_id AS other"),
		side("provider_team_id", "'earning'::text AS kind, amount, team_id AS other")).
		Select(`e.id, e.at, e.kind, e.amount, e.memo, e.call_id, e.units, coalesce(a.name, u.name) AS by,
			s.name AS skill, v.version, t.slug AS other_team`).
		Joins(`LEFT JOIN agents a ON a.id = e.agent_id
			LEFT JOIN users u ON u.id = e.user_id
			LEFT JOIN skill_versions v ON v.id = e.version_id
			LEFT JOIN skills s ON s.id = v.skill_id
			LEFT JOIN teams t ON t.id = e.other`)
	return newestFirst(q, "e.id", page, func(l LedgerLine) int64 { return l.ID })
}
