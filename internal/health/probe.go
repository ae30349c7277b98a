package health

import (
	"time"

	"gorm.io/gorm"

	"skillyard/internal/db"
)

// ProbeEvery is how often a skill is probed.
const ProbeEvery = time.Minute

// probeLifetime is how long a result speaks for its skill, so that a gap in the probes is not taken for an outage.
const probeLifetime = 15 * time.Minute

// ProbeResult is how a probe of a skill's current version went.
type ProbeResult struct {
	SkillID   int64 `gorm:"primaryKey"`
	VersionID int64
	At        time.Time
	Took      time.Duration
	// Failure is empty if the probe passed. It and Output are for the skill's own team only.
	Failure, Output string
	// FailingSince is when this version's unbroken run of failures began. It is nil if the probe passed.
	FailingSince *time.Time
}

// RecordProbe makes a result its skill's latest, and counts it towards uptime. It works out FailingSince.
func RecordProbe(tx db.Tx, r ProbeResult) error {
	if r.FailingSince = nil; r.Failure != "" {
		r.FailingSince = &r.At
	}
	return tx.Exec(`
		WITH counted AS (
			INSERT INTO probe_days AS d VALUES (?, ?, 1, ?)
			ON CONFLICT (skill_id, day) DO UPDATE SET probes = d.probes + 1, failures = d.failures + excluded.failures)
		INSERT INTO probe_results AS r VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (skill_id) DO UPDATE SET version_id = excluded.version_id, at = excluded.at, took = excluded.took,
			failure = excluded.failure, output = excluded.output,
			failing_since = CASE WHEN excluded.failure <> '' AND r.failure <> '' AND r.version_id = excluded.version_id AND r.at > ?
				THEN r.failing_since ELSE excluded.failing_since END`,
		r.SkillID, Day.Start(r.At), one(r.Failure != ""),
		r.SkillID, r.VersionID, r.At, int64(r.Took), r.Failure, r.Output, r.FailingSince, r.At.Add(-probeLifetime)).Error
}

// LatestProbes reads, by skill, the results that still hold: recent ones, of the current version of a skill
// that is not disabled. Output is left out. With no ids it reads every skill's.
func LatestProbes(tx db.Tx, now time.Time, skillIDs ...int64) (map[int64]ProbeResult, error) {
	q := holding(tx, now)
	if len(skillIDs) > 0 {
		q = q.Where("r.skill_id IN ?", skillIDs)
	}
	return bySkill(q)
}

// FailingProbes is those of LatestProbes that failed.
func FailingProbes(tx db.Tx, now time.Time) (map[int64]ProbeResult, error) {
	return bySkill(holding(tx, now).Where("r.failure <> ''"))
}

func holding(tx db.Tx, now time.Time) *gorm.DB {
	return tx.Table("probe_results r").Select("r.skill_id, r.version_id, r.at, r.took, r.failure, r.failing_since").
		Joins("JOIN skills s ON s.id = r.skill_id AND s.current_version_id = r.version_id AND NOT s.disabled").
		Where("r.at > ?", now.Add(-probeLifetime))
}

func bySkill(q *gorm.DB) (map[int64]ProbeResult, error) {
	var rows []ProbeResult
	err := q.Find(&rows).Error
	results := make(map[int64]ProbeResult, len(rows))
	for _, r := range rows {
		results[r.SkillID] = r
	}
	return results, err
}
