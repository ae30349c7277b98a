package query

import (
	"skillyard/internal/catalog"
	"skillyard/internal/db"
)

// MeasuredSkill is what it takes to label a skill's metrics, and to decide who sees them.
type MeasuredSkill struct {
	ID, TeamID, VersionID int64
	Name, Team, Digest    string
	Curation              catalog.Curation
	catalog.Audience
	Disabled bool
}

// MeasuredSkills lists every skill that has a version. The caller leaves out those that its reader may not see.
func MeasuredSkills(tx db.Tx) (skills []MeasuredSkill, err error) {
	err = tx.Raw(`SELECT s.id, s.team_id, v.id AS version_id, s.name, t.slug AS team, v.bundle_digest AS digest, s.curation, s.visibility, s.visible_to, s.disabled
		FROM skills s JOIN teams t ON t.id = s.team_id JOIN skill_versions v ON v.id = s.current_version_id
		WHERE v.version <> 'draft'`).Scan(&skills).Error
	return skills, err
}
