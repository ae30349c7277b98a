package query

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/alert"
	"skillyard/internal/db"
	"skillyard/internal/rollout"
)

const (
	// trialMemory bounds the time over which a canary that nobody decides on is judged.
	trialMemory = 24 * time.Hour
	// callersAmong bounds how many of a skill's calls are searched for an old major's callers.
	callersAmong = 50_000
)

// stepOfCanary joins when each version v last had its share changed.
const stepOfCanary = `CROSS JOIN LATERAL (SELECT coalesce(
	(SELECT at FROM release_events WHERE version_id = v.id ORDER BY id DESC LIMIT 1), v.released_at, v.created_at) AS since) step`

const breakerOpened = `EXISTS (SELECT FROM breaker_events WHERE version_id = v.id AND stage = 'open' AND at >= step.since)`

// CanariesToJudge lists the skills on whose canaries there may be something to do. It leaves out the
// quiet ones that are early in a step, or whose owner has been asked by an alert of that kind.
func CanariesToJudge(tx db.Tx, asked alert.Kind, now time.Time) (ids []int64, err error) {
	err = tx.Raw(`
		WITH asked AS (SELECT skill_id, fired_at FROM alerts WHERE kind = @asked AND resolved_at IS NULL)
		SELECT v.skill_id FROM skill_versions v `+stepOfCanary+` LEFT JOIN asked USING (skill_id)
		WHERE v.rollout = 'canary' AND (
			coalesce(asked.fired_at < step.since, step.since <= @due) OR `+breakerOpened+`
			OR EXISTS (SELECT FROM measures WHERE grain = 'minute' AND skill_id = v.skill_id AND at >= @recent AND version_id = v.id))
		UNION
		SELECT skill_id FROM asked WHERE NOT EXISTS (SELECT FROM skill_versions WHERE skill_id = asked.skill_id AND rollout = 'canary')`,
		map[string]any{"asked": asked, "due": now.Add(-rollout.StepTime), "recent": now.Add(-rollout.StepTime - time.Minute)}).Scan(&ids).Error
	return ids, err
}

// CanaryTrial reads all replicas' counts for a canary's present step, and when that step began.
// Measures are by the minute, so both versions count from the start of one. The minute in which the
// canary was once withdrawn is left out, or it would be withdrawn again for the same calls.
func CanaryTrial(tx db.Tx, canaryID, stableID int64, now time.Time) (t rollout.Trial, since time.Time, err error) {
	err = tx.Raw(`
		SELECT step.since, `+breakerOpened+`, m.* FROM skill_versions v `+stepOfCanary+`
		CROSS JOIN LATERAL (
			SELECT coalesce(sum(calls) FILTER (WHERE version_id = v.id), 0)::bigint, coalesce(sum(errors) FILTER (WHERE version_id = v.id), 0)::bigint,
				coalesce(sum(refusals) FILTER (WHERE version_id = v.id), 0)::bigint, coalesce(sum(calls) FILTER (WHERE version_id <> v.id), 0)::bigint,
				coalesce(sum(errors) FILTER (WHERE version_id <> v.id), 0)::bigint, coalesce(sum(refusals) FILTER (WHERE version_id <> v.id), 0)::bigint
			FROM measures WHERE grain = 'minute' AND skill_id = v.skill_id AND version_id IN (v.id, ?)
				AND at >= greatest(date_trunc('minute', step.since), ?, (SELECT max(at) FROM release_events WHERE version_id = v.id AND percent = 0))) m
		WHERE v.id = ?`, stableID, now.Add(-trialMemory), canaryID).Row().
		Scan(&since, &t.BreakerOpened, &t.Canary.Calls, &t.Canary.Errors, &t.Canary.Refusals, &t.Stable.Calls, &t.Stable.Errors, &t.Stable.Refusals)
	t.Age = now.Sub(since)
	return t, since, err
}

// LastCallsByVersion sums each version's latest hours of calls, going back until there are enough to judge.
func LastCallsByVersion(tx db.Tx, skillID int64) (map[int64]rollout.Counts, error) {
	var rows []struct {
		VersionID int64
		rollout.Counts
	}
	err := tx.Raw(`
		SELECT version_id, sum(calls)::bigint AS calls, sum(errors)::bigint AS errors FROM (
			SELECT version_id, calls, errors, sum(calls) OVER (PARTITION BY version_id ORDER BY at DESC) - calls AS later
			FROM measures WHERE grain = 'hour' AND skill_id = ?) hours
		WHERE later < ? GROUP BY version_id`, skillID, rollout.EnoughCalls).Scan(&rows).Error
	counts := map[int64]rollout.Counts{}
	for _, row := range rows {
		counts[row.VersionID] = row.Counts
	}
	return counts, err
}

// VersionUser is a team that subscribes to a skill, or has lately called some of its versions.
type VersionUser struct {
	Team, TeamName string
	// VersionRange is empty for a team with no active subscription, such as the skill's own.
	VersionRange string
	Calls        int64
	LastCallAt   *time.Time
}

// VersionUsers lists them, busiest first, with their calls to those versions from the call id since on.
func VersionUsers(tx db.Tx, skillID int64, versionIDs []int64, since uuid.UUID) (users []VersionUser, err error) {
	err = tx.Raw(`
		SELECT t.slug AS team, t.name AS team_name, coalesce(s.version_range, '') AS version_range, coalesce(c.calls, 0) AS calls, c.last_call_at
		FROM (SELECT team_id, version_range FROM subscriptions WHERE skill_id = ? AND status = 'active') s
		FULL JOIN (
			SELECT team_id, count(*) AS calls, max(started_at) AS last_call_at
			FROM (SELECT team_id, version_id, started_at FROM calls WHERE skill_id = ? AND id >= ? ORDER BY id DESC LIMIT ?) latest
			WHERE version_id IN ? GROUP BY team_id) c USING (team_id)
		JOIN teams t ON t.id = team_id ORDER BY 4 DESC, t.slug`, skillID, skillID, since, callersAmong, versionIDs).Scan(&users).Error
	return users, err
}
