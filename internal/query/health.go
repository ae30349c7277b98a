package query

import (
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/subscription"
)

// WatchedSkill is a published skill in a list of skills' health.
type WatchedSkill struct {
	ID             int64
	Name, Version  string
	TeamID         int64
	Team, TeamName string
	Disabled       bool
	Curation       catalog.Curation
	catalog.Audience
}

func watchedSkills(tx db.Tx) *gorm.DB {
	return tx.Table("skills s").Order("s.name_key").
		Select("s.id, s.name, v.version, s.team_id, t.slug AS team, t.name AS team_name, s.disabled, s.curation, s.visibility, s.visible_to").
		Joins("JOIN skill_versions v ON v.id = s.current_version_id AND v.status <> ? JOIN teams t ON t.id = s.team_id", catalog.Draft)
}

// SkillsOwned lists the published skills of the teams in scope.
func SkillsOwned(tx db.Tx, scope authz.Scope) (skills []WatchedSkill, err error) {
	err = inScope(watchedSkills(tx), "s.team_id", scope).Find(&skills).Error
	return skills, err
}

// SkillsSubscribedTo lists the skills to which a team in scope has an active subscription.
func SkillsSubscribedTo(tx db.Tx, scope authz.Scope) (skills []WatchedSkill, err error) {
	subscribed := inScope(tx.Table("subscriptions").Select("skill_id").Where("status = ?", subscription.Active), "team_id", scope)
	err = watchedSkills(tx).Where("s.id IN (?)", subscribed).Find(&skills).Error
	return skills, err
}

// BreakerEventsSince lists a skill's latest events from since on, newest first. It leaves out a warning
// and the closing after it, which any one failed call brings.
func BreakerEventsSince(tx db.Tx, skillID int64, since time.Time, limit int) (events []BreakerEvent, err error) {
	err = tx.Raw(`
		SELECT * FROM (
			SELECT e.*, v.version, lag(e.stage, 1, '') OVER (PARTITION BY e.version_id ORDER BY e.id) AS earlier
			FROM breaker_events e JOIN skill_versions v ON v.id = e.version_id WHERE e.skill_id = ? AND e.at >= ? AND v.version <> 'draft') e
		WHERE stage <> 'warning' AND (stage, earlier) <> ('closed', 'warning') ORDER BY id DESC LIMIT ?`, skillID, since, limit).Scan(&events).Error
	return events, err
}

// ErrorOutcomes are those that count as a skill's errors.
var ErrorOutcomes = []gateway.Outcome{gateway.Failed, gateway.Unknown, gateway.NotSent, gateway.FellBack}

// goneWrong repeats the condition of the index calls_gone_wrong, so that the planner can use it.
const goneWrong = "c.outcome NOT IN ('succeeded', 'cached')"

// Failure is a call that went wrong.
type Failure struct {
	ID        uuid.UUID
	Code      string
	InputHash string
}

// FailureFilter picks a skill's calls that went wrong.
type FailureFilter struct {
	SkillID  int64
	Outcomes []gateway.Outcome
	Since    time.Time
	// VersionID, unless zero, is the only version. Except is a version to leave out, unless zero.
	VersionID, Except int64
	// Callers are the teams that made the calls.
	Callers authz.Scope
	Limit   int
}

// Failures lists the latest of those that are in scope, newest first.
func Failures(tx db.Tx, scope CallScope, f FailureFilter) (failures []Failure, err error) {
	latest := inScope(scope.narrow(tx.Table("calls c")), "c.team_id", f.Callers).Select("c.id, c.error, c.trace").
		Where("c.skill_id = ? AND c.outcome = o.outcome AND c.id >= ? AND "+goneWrong, f.SkillID, calls.LowestID(f.Since)).
		Order("c.id DESC").Limit(f.Limit)
	if f.VersionID != 0 {
		latest = latest.Where("c.version_id = ?", f.VersionID)
	}
	if f.Except != 0 {
		latest = latest.Where("c.version_id IS DISTINCT FROM ?", f.Except)
	}
	outcomes := make([]string, len(f.Outcomes))
	for i, outcome := range f.Outcomes {
		outcomes[i] = string(outcome)
	}
	// A fallback's record has no error. Its cause is its last attempt's or, if it made none, the breaker.
	err = tx.Raw(`
		SELECT id, coalesce(error->>'code', trace::jsonb#>>'{tries,-1,code}', ?) AS code, coalesce(trace::json#>>'{in,h}', '') AS input_hash
		FROM (SELECT c.* FROM unnest(string_to_array(?, ' ')) o (outcome), LATERAL (?) c ORDER BY c.id DESC LIMIT ?) c ORDER BY id DESC`,
		string(fault.CircuitOpen), strings.Join(outcomes, " "), latest, f.Limit).Scan(&failures).Error
	return failures, err
}

// FailedCallsBySkill counts the errors that the teams in scope met in some skills.
func FailedCallsBySkill(tx db.Tx, callers authz.Scope, skillIDs []int64, since time.Time) (map[int64]int64, error) {
	var rows []struct{ SkillID, Calls int64 }
	err := inScope(tx.Table("calls c"), "c.team_id", callers).Select("c.skill_id, count(*) AS calls").Group("c.skill_id").
		Where("c.skill_id IN ? AND c.outcome IN ? AND c.id >= ? AND "+goneWrong, skillIDs, ErrorOutcomes, calls.LowestID(since)).Scan(&rows).Error
	counts := map[int64]int64{}
	for _, row := range rows {
		counts[row.SkillID] = row.Calls
	}
	return counts, err
}

// CallsByID reads those of the calls that are in scope, newest first.
func CallsByID(tx db.Tx, scope CallScope, ids []uuid.UUID) (found []Call, err error) {
	if len(ids) > 0 {
		err = scope.narrow(namedCalls(tx)).Where("c.id IN ?", ids).Order("c.id DESC").Find(&found).Error
	}
	return found, err
}
