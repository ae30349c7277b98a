package query

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/identity"
)

// ExpiringKey is an agent's newest key, which ends soon or has just ended.
type ExpiringKey struct {
	AgentID     int64
	Agent, Team string
	ExpiresAt   time.Time
}

// ExpiringKeys lists, soonest first, the keys that teams in scope should rotate.
func ExpiringKeys(tx db.Tx, scope authz.Scope, now time.Time) (found []ExpiringKey, err error) {
	q := tx.Table("credentials c").Select("a.id AS agent_id, a.name AS agent, t.slug AS team, c.expires_at").
		Joins("JOIN agents a ON a.id = c.agent_id JOIN teams t ON t.id = a.team_id").
		Where("c.replaced_at IS NULL AND t.archived_at IS NULL AND c.expires_at <= ?", now.Add(identity.FirstWarning))
	err = inScope(q, "t.id", scope).Order("c.expires_at, c.id").Find(&found).Error
	return found, err
}
