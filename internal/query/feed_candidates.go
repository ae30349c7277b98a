package query

import (
	"skillyard/internal/db"
	"skillyard/internal/subscription"
)

// FeedCandidates names the skills that a team owns or subscribes to, if any version may be a SKILL.md.
func FeedCandidates(tx db.Tx, teamID int64) (names []string, err error) {
	// The manifest is matched as text, since PostgreSQL will not look into JSON that escapes a NUL.
	err = tx.Raw(`SELECT name FROM skills s
		WHERE id IN (SELECT id FROM skills WHERE team_id = ? UNION SELECT skill_id FROM subscriptions WHERE team_id = ? AND status = ?)
		AND EXISTS (SELECT FROM skill_versions v WHERE v.skill_id = s.id AND v.manifest::text ~ '"kind": *"instructions"')`,
		teamID, teamID, subscription.Active).Scan(&names).Error
	return names, err
}
