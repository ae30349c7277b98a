package query

import (
	"skillyard/internal/db"
	"skillyard/internal/manifest"
)

// SkillsUsing lists the skills whose current version depends on a skill or falls back to it. It has no
// scope: the caller drops those that the reader may not see.
func SkillsUsing(tx db.Tx, name string) (ids []int64, err error) {
	// MATERIALIZED makes the planner start from the index, whatever its statistics say.
	err = tx.Raw(`WITH users AS MATERIALIZED (SELECT id, skill_id FROM skill_versions WHERE skills_used(manifest) @> ARRAY[?::text])
		SELECT s.id FROM users v JOIN skills s ON s.id = v.skill_id AND s.current_version_id = v.id`, manifest.NameKey(name)).Scan(&ids).Error
	return ids, err
}

// SkillIDs gives the ids of the skills with these name keys.
func SkillIDs(tx db.Tx, nameKeys []string) (map[string]int64, error) {
	var rows []struct {
		NameKey string
		ID      int64
	}
	err := tx.Raw("SELECT name_key, id FROM skills WHERE name_key IN ?", nameKeys).Scan(&rows).Error
	ids := make(map[string]int64, len(rows))
	for _, row := range rows {
		ids[row.NameKey] = row.ID
	}
	return ids, err
}
