package query

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
)

// ListedSkill is a skill in the catalogue, and when it got there.
type ListedSkill struct {
	ID, TeamID           int64
	Name, Team, TeamName string
	catalog.Audience
	CreatedAt, ListedAt time.Time
}

// ListedSkills lists the skills of the teams in scope. The caller leaves out those that its reader may not see.
func ListedSkills(tx db.Tx, scope authz.Scope) (skills []ListedSkill, err error) {
	err = inScope(tx.Table("skills s"), "s.team_id", scope).
		Select("s.id, s.team_id, s.name, t.slug AS team, t.name AS team_name, s.visibility, s.visible_to, s.created_at, s.listed_at").
		Joins("JOIN teams t ON t.id = s.team_id").Joins("JOIN skill_versions v ON v.id = s.current_version_id").
		Where("s.listed_at IS NOT NULL AND s.curation = ? AND v.status IN ?", catalog.Approved, []catalog.Status{catalog.Active, catalog.Deprecated}).
		Find(&skills).Error
	return skills, err
}

// Reuse is a team's first call to another team's skill.
type Reuse struct {
	SkillID, TeamID int64
	At              time.Time
}

// Reuses lists the reuses of the skills of the teams in scope, oldest first.
func Reuses(tx db.Tx, scope authz.Scope) (reuses []Reuse, err error) {
	err = inScope(tx.Table("skill_callers c"), "s.team_id", scope).Select("c.skill_id, c.team_id, min(c.first_at) AS at").
		Joins("JOIN skills s ON s.id = c.skill_id AND s.team_id <> c.team_id").Group("c.skill_id, c.team_id").Order("at").Find(&reuses).Error
	return reuses, err
}
