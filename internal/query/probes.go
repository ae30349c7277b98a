package query

import (
	"time"

	"skillyard/internal/catalog"
	"skillyard/internal/db"
)

// DueProbe is a skill to probe.
type DueProbe struct {
	SkillID int64
	// Command is true if the probe needs the sandbox.
	Command bool
}

// DueProbes lists the skills that take calls, can be probed, and have been neither probed nor published since a time.
// Those that have waited longest come first. It has no reader, and so no scope.
func DueProbes(tx db.Tx, since, now time.Time) (due []DueProbe, err error) {
	// The first condition is that of the index skill_versions_probed.
	err = tx.Raw(`
		SELECT s.id AS skill_id, readable(v.manifest) ->> 'kind' = 'python' AND readable(v.manifest) -> 'probe' -> 'url' IS NULL AS command
		FROM skill_versions v JOIN skills s ON s.current_version_id = v.id AND s.id = v.skill_id LEFT JOIN probe_results r ON r.skill_id = s.id
		WHERE (readable(v.manifest) -> 'probe' IS NOT NULL OR readable(v.manifest) ->> 'kind' = 'mcp')
			AND NOT s.disabled AND NOT v.disabled AND (v.status = ? OR v.status = ? AND v.retires_at > ?)
			AND v.created_at <= ? AND (r.at IS NULL OR r.at <= ? OR r.version_id <> v.id)
		ORDER BY r.at NULLS FIRST, s.id`, catalog.Active, catalog.Deprecated, now, since, since).Scan(&due).Error
	return due, err
}
