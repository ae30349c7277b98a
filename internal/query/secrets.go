package query

import (
	"slices"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/secrets"
)

// SkillsByVariable maps each variable that a team's skills declare to those skills, by name.
// Drafts count, and versions that no longer answer do not.
func SkillsByVariable(tx db.Tx, scope authz.Scope, teamID int64, now time.Time) (map[string][]string, error) {
	var rows []struct {
		Name string
		catalog.Version
	}
	// The manifests are read in Go, since PostgreSQL's JSON operators refuse one that holds \u0000.
	q := tx.Table("skills s").Select("s.name, v.manifest, v.status, v.rollout, v.retires_at").
		Joins("JOIN skill_versions v ON v.skill_id = s.id").Where(`s.team_id = ? AND v.manifest::text LIKE '%"env_vars"%'`, teamID)
	err := inScope(q, "s.team_id", scope).Order("s.name_key").Find(&rows).Error
	skills := map[string][]string{}
	for _, row := range rows {
		for _, variable := range row.Manifest.EnvVars {
			if row.Usable(now) && !slices.Contains(skills[variable], row.Name) {
				skills[variable] = append(skills[variable], row.Name)
			}
		}
	}
	return skills, err
}

// Folder is a folder grant, with the names of its skill and of the team that was trusted.
type Folder struct {
	secrets.Folder
	Skill string
	Team  string
	// Suspended is true while the skill belongs to another team.
	Suspended bool
}

// Folders lists folder grants by skill and name.
func Folders(tx db.Tx, scope authz.Scope) (folders []Folder, err error) {
	q := tx.Table("folder_grants f").Select("f.*, s.name AS skill, t.slug AS team, s.team_id <> f.team_id AS suspended").
		Joins("JOIN skills s ON s.id = f.skill_id JOIN teams t ON t.id = f.team_id")
	return folders, inScope(q, "s.team_id", scope).Order("s.name_key, f.name").Find(&folders).Error
}
