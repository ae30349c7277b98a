package query

import (
	"strings"

	"skillyard/internal/db"
	"skillyard/internal/manifest"
)

// usingVersions takes name keys joined by commas. MATERIALIZED makes the planner start from the index, whatever its statistics say.
const usingVersions = "WITH users AS MATERIALIZED (SELECT id, skill_id FROM skill_versions WHERE skills_used(manifest) && string_to_array(?, ',')) "

// SkillsUsing lists the skills whose current version depends on one of these or falls back to it. It has no
// scope: the caller drops those that the reader may not see.
func SkillsUsing(tx db.Tx, names ...string) (ids []int64, err error) {
	err = tx.Raw(usingVersions+"SELECT s.id FROM users v JOIN skills s ON s.id = v.skill_id AND s.current_version_id = v.id", joinedKeys(names)).Scan(&ids).Error
	return ids, err
}

// SkillsEverUsing is SkillsUsing for any version, and gives name keys.
func SkillsEverUsing(tx db.Tx, names ...string) (keys []string, err error) {
	err = tx.Raw(usingVersions+"SELECT DISTINCT s.name_key FROM users v JOIN skills s ON s.id = v.skill_id", joinedKeys(names)).Scan(&keys).Error
	return keys, err
}

func joinedKeys(names []string) string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = manifest.NameKey(name)
	}
	return strings.Join(keys, ",")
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
