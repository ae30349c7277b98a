package query

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/manifest"
	"skillyard/internal/paging"
)

// SkillInReview is a skill that waits for a curator.
type SkillInReview struct {
	Name      string
	NameKey   string
	Team      string
	TeamName  string
	Manifest  *manifest.Manifest `gorm:"serializer:json"`
	Findings  manifest.Findings  `gorm:"serializer:json"`
	UpdatedAt time.Time
}

// SkillsInReview lists them by name.
func SkillsInReview(tx db.Tx, scope authz.Scope, page paging.Request) (paging.Page[SkillInReview], error) {
	q := tx.Table("skills s").Select("s.name, s.name_key, s.updated_at, t.slug AS team, t.name AS team_name, v.manifest, v.findings").
		Joins("JOIN teams t ON t.id = s.team_id JOIN skill_versions v ON v.id = s.current_version_id").Where("s.curation = ?", catalog.InReview)
	return alphabetical(inScope(q, "s.team_id", scope), "s.name_key", page, func(s SkillInReview) string { return s.NameKey })
}

// Waiver is a waiver and its team's slug.
type Waiver struct {
	catalog.Waiver
	Team string
}

// Waivers lists waivers, newest first.
func Waivers(tx db.Tx, scope authz.Scope, page paging.Request) (paging.Page[Waiver], error) {
	q := tx.Table("waivers w").Select("w.*, t.slug AS team").Joins("JOIN teams t ON t.id = w.team_id")
	return newestFirst(inScope(q, "w.team_id", scope), "w.id", page, func(w Waiver) int64 { return w.ID })
}
