package query

import (
	"time"

	"gorm.io/gorm"

	"skillyard/internal/alert"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
)

// ReportedSkill is a published skill, as far as reports need it.
type ReportedSkill struct {
	ID, TeamID int64
	Name       string
	Curation   catalog.Curation
	catalog.Audience
	// InService is false if it is disabled or archived.
	InService bool
	CreatedAt time.Time
}

func reportedSkills(tx db.Tx) *gorm.DB {
	return tx.Table("skills s").Joins("JOIN skill_versions v ON v.id = s.current_version_id").Where("v.status <> ?", catalog.Draft).
		Select("s.id, s.team_id, s.name, s.curation, s.visibility, s.visible_to, s.created_at, NOT s.disabled AND v.status <> ? AS in_service", catalog.Archived)
}

// ReportedSkills lists the published skills of some teams.
func ReportedSkills(tx db.Tx, owners authz.Scope) (skills []ReportedSkill, err error) {
	err = inScope(reportedSkills(tx), "s.team_id", owners).Order("s.name").Find(&skills).Error
	return skills, err
}

// ReportedSkillsByID tells how some skills stand now, whoever owns them.
func ReportedSkillsByID(tx db.Tx, ids []int64) (skills []ReportedSkill, err error) {
	err = reportedSkills(tx).Where("s.id IN ?", ids).Find(&skills).Error
	return skills, err
}

// Stretch is the rows of measures of one grain that start from From and before Until.
type Stretch struct {
	Grain       health.Grain
	From, Until time.Time
}

func (s Stretch) of(tx db.Tx, owners authz.Scope) *gorm.DB {
	q := tx.Table("measures m").Joins("JOIN skills s ON s.id = m.skill_id").Where("m.grain = ? AND m.at >= ? AND m.at < ?", s.Grain.Name, s.From, s.Until)
	return inScope(q, "s.team_id", owners)
}

const summedCounts = `sum(calls)::bigint AS calls, sum(errors)::bigint AS errors, sum(refusals)::bigint AS refusals, sum(slow)::bigint AS slow,
	sum(cache_hits)::bigint AS cache_hits, sum(result_bytes)::bigint AS result_bytes`

// CountsIn adds up each skill's calls, errors, refusals, slow answers, cache hits and result bytes.
func CountsIn(tx db.Tx, owners authz.Scope, s Stretch) (map[int64]health.Counts, error) {
	var rows []struct {
		SkillID int64
		health.Counts
	}
	err := s.of(tx, owners).Select("skill_id, " + summedCounts).Group("skill_id").Scan(&rows).Error
	counts := make(map[int64]health.Counts, len(rows))
	for _, row := range rows {
		counts[row.SkillID] = row.Counts
	}
	return counts, err
}

// SkillDay is one skill's counts for one day.
type SkillDay struct {
	SkillID int64
	health.Counts
	// BadInputs are the calls whose input the schema refused.
	BadInputs int64
}

// SkillDays lists every skill's days in a stretch of days.
func SkillDays(tx db.Tx, s Stretch) (days []SkillDay, err error) {
	err = s.of(tx, authz.Scope{All: true}).Group("skill_id, m.at").Order("skill_id, m.at").
		Select("skill_id, coalesce(sum((mistake_codes ->> 'INVALID_INPUT')::bigint), 0)::bigint AS bad_inputs, " + summedCounts).Scan(&days).Error
	return days, err
}

// FailureCount is how often a skill failed with one code.
type FailureCount struct {
	SkillID, Count int64
	Code           string
}

// FailuresIn counts errors by skill and code.
func FailuresIn(tx db.Tx, owners authz.Scope, s Stretch) (failures []FailureCount, err error) {
	err = s.of(tx, owners).Joins("CROSS JOIN jsonb_each_text(m.error_codes) e").Where("m.errors > 0").
		Select("skill_id, e.key AS code, sum(e.value::bigint)::bigint AS count").Group("skill_id, e.key").Order("e.key").Scan(&failures).Error
	return failures, err
}

// LastCallDays gives the last UTC day in a stretch of days on which each skill was called.
func LastCallDays(tx db.Tx, owners authz.Scope, s Stretch) (map[int64]time.Time, error) {
	var rows []struct {
		SkillID int64
		At      time.Time
	}
	err := s.of(tx, owners).Where("calls + cache_hits > 0").Select("skill_id, max(m.at) AS at").Group("skill_id").Scan(&rows).Error
	days := make(map[int64]time.Time, len(rows))
	for _, row := range rows {
		days[row.SkillID] = row.At.UTC()
	}
	return days, err
}

// VersionUse is what a version's calls used, beside what its author expected.
type VersionUse struct {
	SkillID int64
	Version string
	health.Counts
	Latency  health.Histogram   `gorm:"serializer:json"`
	Manifest *manifest.Manifest `gorm:"serializer:json"`
}

// VersionUseIn lists the versions that took calls.
func VersionUseIn(tx db.Tx, owners authz.Scope, s Stretch) (uses []VersionUse, err error) {
	counts := s.of(tx, owners).Select("version_id, " + summedCounts).Group("version_id")
	buckets := s.of(tx, owners).Joins("CROSS JOIN jsonb_each_text(m.latency) b").Select("version_id, b.key, sum(b.value::bigint) AS n").Group("version_id, b.key")
	err = tx.Raw(`
		SELECT v.skill_id, v.version, v.manifest, c.*, l.latency FROM (?) c JOIN skill_versions v ON v.id = c.version_id
		JOIN (SELECT version_id, jsonb_object_agg(key, n) AS latency FROM (?) b GROUP BY version_id) l USING (version_id)
		ORDER BY v.id`, counts, buckets).Scan(&uses).Error
	return uses, err
}

// DayCost is what one skill's callers paid on one billing day, after corrections.
type DayCost struct {
	SkillID int64
	Day     time.Time
	Cost    money.Amount
}

// CostsByDay reads what some teams' skills earned them, from one date to another, both included.
func CostsByDay(tx db.Tx, providers authz.Scope, first, last time.Time) (costs []DayCost, err error) {
	q := tx.Table("ledger_days d").Joins("JOIN skill_versions v ON v.id = d.version_id").Where("d.day BETWEEN ? AND ?", first.Format(time.DateOnly), last.Format(time.DateOnly))
	err = inScope(q, "d.provider_team_id", providers).Select("v.skill_id, d.day, sum(d.cost)::bigint AS cost").Group("v.skill_id, d.day").Scan(&costs).Error
	return costs, err
}

// ReleaseMade is a release event with its version's number.
type ReleaseMade struct {
	catalog.ReleaseEvent
	Version string
}

// ReleasesBetween lists the release events after one moment and up to another, oldest first.
func ReleasesBetween(tx db.Tx, owners authz.Scope, after, through time.Time) (events []ReleaseMade, err error) {
	q := tx.Table("release_events e").Joins("JOIN skills s ON s.id = e.skill_id JOIN skill_versions v ON v.id = e.version_id").Where("e.at > ? AND e.at <= ?", after, through)
	err = inScope(q, "s.team_id", owners).Select("e.*, v.version").Order("e.at, e.id").Scan(&events).Error
	return events, err
}

// AlertsToReport lists the open alerts of some teams' skills, oldest first.
func AlertsToReport(tx db.Tx, owners authz.Scope) (alerts []alert.Alert, err error) {
	q := tx.Table("alerts a").Joins("JOIN skills s ON s.id = a.skill_id").Where("a.resolved_at IS NULL")
	err = inScope(q, "s.team_id", owners).Select("a.*").Order("a.id").Scan(&alerts).Error
	return alerts, err
}
