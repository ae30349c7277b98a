package query

import (
	"time"

	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/manifest"
	"skillyard/internal/subscription"
)

// CurrentSkill is a skill, its team and its current version's manifest.
type CurrentSkill struct {
	ID       int64
	Revision int64
	TeamID   int64
	Team     string
	TeamName string
	Manifest *manifest.Manifest `gorm:"serializer:json"`
	// Status is the current version's. It is "" once the skill is gone.
	Status   catalog.Status
	Curation catalog.Curation
	catalog.Audience
	Disabled  bool
	UpdatedAt time.Time

	RatingCount, RatingSum int
	Badges                 []catalog.Badge `gorm:"serializer:json"`
}

// SkillsChangedSince feeds a replica's copy of the catalogue. It has no reader, and so no scope:
// what each reader may see is decided when the copy is searched.
func SkillsChangedSince(tx db.Tx, revision int64, limit int) (skills []CurrentSkill, err error) {
	err = tx.Raw(`SELECT s.id, s.revision, s.team_id, t.slug AS team, t.name AS team_name, v.manifest, v.status, s.curation, s.visibility, s.visible_to, s.disabled, s.updated_at,
			s.rating_count, s.rating_sum, s.badges
		FROM skills s JOIN teams t ON t.id = s.team_id LEFT JOIN skill_versions v ON v.id = s.current_version_id
		WHERE s.revision > ? ORDER BY s.revision LIMIT ?`, revision, limit).Scan(&skills).Error
	return skills, err
}

// SubscriberCounts gives the number of active subscriptions to each of these skills.
func SubscriberCounts(tx db.Tx, skillIDs []int64) (map[int64]int, error) {
	var rows []struct {
		SkillID int64
		Count   int
	}
	err := tx.Raw("SELECT skill_id, count(*) FROM subscriptions WHERE skill_id IN ? AND status = ? GROUP BY skill_id",
		skillIDs, subscription.Active).Scan(&rows).Error
	counts := make(map[int64]int, len(rows))
	for _, row := range rows {
		counts[row.SkillID] = row.Count
	}
	return counts, err
}
