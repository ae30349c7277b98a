package query

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
)

// Team is a team and how much it holds.
type Team struct {
	ID         int64
	Slug       string
	Name       string
	Members    int
	Agents     int
	Skills     int
	ArchivedAt *time.Time
	CreatedAt  time.Time
}

// Teams lists teams by slug.
func Teams(tx db.Tx, scope authz.Scope, page paging.Request) (paging.Page[Team], error) {
	q := tx.Table("teams t").Select(`t.id, t.slug, t.name, t.created_at, t.archived_at,
		(SELECT count(*) FROM memberships WHERE team_id = t.id) AS members,
		(SELECT count(*) FROM agents WHERE team_id = t.id AND revoked_at IS NULL) AS agents,
		(SELECT count(*) FROM skills WHERE team_id = t.id) AS skills`)
	q = inScope(q, "t.id", scope)
	if page.Order != "" {
		return ordered[Team](q, page, orders{"name": byName("t.name"), "members": "members", "agents": "agents", "skills": "skills", "created": "t.created_at"}, "t.id")
	}
	return alphabetical(q, "t.slug", page, func(t Team) string { return t.Slug })
}

// Member is a person in a team.
type Member struct {
	Email         string
	Name          string
	Role          string
	JoinedAt      time.Time
	DeactivatedAt *time.Time
}

// Members lists a team's people by address.
func Members(tx db.Tx, scope authz.Scope, teamID int64, page paging.Request) (paging.Page[Member], error) {
	q := tx.Table("memberships m").Select("u.email, u.name, m.role, m.created_at AS joined_at, u.deactivated_at").
		Joins("JOIN users u ON u.id = m.user_id").Where("m.team_id = ?", teamID)
	q = inScope(q, "m.team_id", scope)
	if page.Order != "" {
		return ordered[Member](q, page, orders{"name": byName("u.name"), "role": "m.role", "joined": "m.created_at"}, "u.email")
	}
	return alphabetical(q, "u.email", page, func(m Member) string { return m.Email })
}

// Agent is an agent and the state of its key.
type Agent struct {
	ID   int64
	Name string
	// Key has the hint and the expiry of its newest key, and the last use of any.
	Key       identity.Credential `gorm:"embedded;embeddedPrefix:key_"`
	CreatedAt time.Time
	RevokedAt *time.Time
	identity.AgentSettings
	AgentAccess
}

// Agents lists a team's agents, newest first.
func Agents(tx db.Tx, scope authz.Scope, teamID int64, page paging.Request) (paging.Page[Agent], error) {
	q := tx.Table("agents a").Select(`a.id, a.name, a.created_at, a.revoked_at, a.tool_mode, a.max_result_chars, a.max_result_items, `+accessColumns+`,
		coalesce(k.hint, '') AS key_hint, k.expires_at AS key_expires_at, k.replaced_at AS key_replaced_at,
		(SELECT max(last_used_at) FROM credentials WHERE agent_id = a.id) AS key_last_used_at`).
		Joins("LEFT JOIN LATERAL (SELECT hint, expires_at, replaced_at FROM credentials WHERE agent_id = a.id ORDER BY id DESC LIMIT 1) k ON true").
		Where("a.team_id = ?", teamID)
	q = inScope(q, "a.team_id", scope)
	if page.Order != "" {
		return ordered[Agent](q, page, orders{"name": byName("a.name"), "created": "a.created_at"}, "a.id")
	}
	return newestFirst(q, "a.id", page, func(a Agent) int64 { return a.ID })
}
