package query

import (
	"time"

	"gorm.io/gorm"

	"skillyard/internal/alert"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/paging"
)

// Alert is an alert and what it is about.
type Alert struct {
	alert.Alert
	Skill, Version string
	TeamID         int64
	TeamName       string
}

func alerts(tx db.Tx, scope authz.Scope, skillID int64) *gorm.DB {
	q := tx.Table("alerts a").Select("a.*, k.name AS skill, coalesce(v.version, '') AS version, k.team_id, t.name AS team_name").
		Joins("JOIN skills k ON k.id = a.skill_id JOIN teams t ON t.id = k.team_id LEFT JOIN skill_versions v ON v.id = a.version_id")
	if skillID != 0 {
		q = q.Where("a.skill_id = ?", skillID)
	}
	return inScope(q, "k.team_id", scope)
}

// OpenAlerts lists those of one skill, or with 0 of all in scope: the gravest first, and then the newest.
func OpenAlerts(tx db.Tx, scope authz.Scope, skillID int64) (found []Alert, err error) {
	err = alerts(tx, scope, skillID).Where("a.resolved_at IS NULL").Order("a.level = 'red' DESC, a.level = 'orange' DESC, a.id DESC").Find(&found).Error
	return found, err
}

// ResolvedAlerts lists those of one skill, or with 0 of all in scope, newest first.
func ResolvedAlerts(tx db.Tx, scope authz.Scope, skillID int64, page paging.Request) (paging.Page[Alert], error) {
	return newestFirst(alerts(tx, scope, skillID).Where("a.resolved_at IS NOT NULL"), "a.id", page, func(a Alert) int64 { return a.ID })
}

// AlertByID reads an alert that the reader may see.
func AlertByID(tx db.Tx, id int64) (a Alert, err error) {
	err = alerts(tx, authz.Scope{All: true}, 0).Where("a.id = ?", id).Take(&a).Error
	return a, err
}

// SkillsToJudge lists the skills whose alerts could change: those with an open one, a failing probe, or
// from since on a schema violation or a version with too many errors.
func SkillsToJudge(tx db.Tx, since time.Time) (ids []int64, err error) {
	err = tx.Raw(`
		SELECT skill_id FROM alerts WHERE resolved_at IS NULL
		UNION SELECT skill_id FROM probe_results WHERE failure <> '' AND at >= @since
		UNION SELECT skill_id FROM measures LEFT JOIN alert_rules USING (skill_id) WHERE grain = @grain AND at >= @since
			GROUP BY skill_id, version_id, yellow_percent
			HAVING sum(violations) > 0 OR 100 * sum(errors) > coalesce(yellow_percent, @yellow) * sum(calls)
		ORDER BY 1`, map[string]any{"since": since, "grain": health.Minute.Name, "yellow": alert.Defaults.YellowPercent}).Scan(&ids).Error
	return ids, err
}

// VersionState is what alerts need to know of a version.
type VersionState struct {
	ID, SkillID int64
	// Label is the skill's name and the version's number.
	Label string
	// Serving is true of a released version that answers calls.
	Serving bool
	// Passed is true of one that is withdrawn or stopped, or whose major has a later stable version.
	Passed bool
}

// VersionStates reads some skills' published versions, newest first, without their manifests.
func VersionStates(tx db.Tx, now time.Time, skillIDs ...int64) (states []VersionState, err error) {
	err = tx.Raw(`
		SELECT id, skill_id, label, rollout = @released AND NOT stopped AS serving,
			stopped OR rollout = @withdrawn OR rollout = @released AND promotion < latest AS passed
		FROM (SELECT v.id, v.skill_id, k.name || ' ' || v.version AS label, v.rollout, v.promotion,
				k.disabled OR v.disabled OR v.status = @archived OR v.status = @deprecated AND v.retires_at <= @now AS stopped,
				max(v.promotion) FILTER (WHERE v.rollout = @released AND v.status <> @archived)
					OVER (PARTITION BY v.skill_id, split_part(v.version, '.', 1)) AS latest
			FROM skill_versions v JOIN skills k ON k.id = v.skill_id WHERE v.skill_id IN @skills AND v.version <> 'draft') v
		ORDER BY id DESC`, map[string]any{
		"released": catalog.Released, "withdrawn": catalog.Withdrawn, "archived": catalog.Archived, "deprecated": catalog.Deprecated, "now": now, "skills": skillIDs,
	}).Scan(&states).Error
	return states, err
}

// LastCounts adds up a version's latest measures, from the finest grain that has any, until they hold enough calls.
func LastCounts(tx db.Tx, skillID, versionID int64, enough int) (sum health.Counts, err error) {
	for _, grain := range []health.Grain{health.Minute, health.Hour, health.Day} {
		var rows []health.Counts
		err = tx.Table("measures").Where("grain = ? AND skill_id = ? AND version_id = ? AND calls > 0", grain.Name, skillID, versionID).
			Order("at DESC").Limit(enough).Find(&rows).Error
		for _, row := range rows {
			if sum.Calls < int64(enough) {
				sum.Add(row)
			}
		}
		if err != nil || sum.Calls > 0 {
			break
		}
	}
	return sum, err
}

// BreakerStopped reports whether the latest event of a version's breakers, if it is recent, left one stopping calls.
func BreakerStopped(tx db.Tx, skillID, versionID int64, since time.Time) (stopped bool, err error) {
	err = tx.Raw(`SELECT stage IN ('open', 'half_open') FROM breaker_events WHERE skill_id = ? AND version_id = ? AND at >= ? ORDER BY id DESC LIMIT 1`,
		skillID, versionID, since).Scan(&stopped).Error
	return stopped, err
}
