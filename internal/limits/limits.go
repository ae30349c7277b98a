// Package limits stores what replicas must agree on about rate limits and breakers. No call waits for it:
// each replica decides in memory, and exchanges its news with the others in the background.
package limits

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"skillyard/internal/db"
	"skillyard/internal/manifest"
)

// breakerMemory is how long a breaker's last turn is kept once it has stopped refusing calls.
const breakerMemory = 24 * time.Hour

// BucketKey leaves the version out, so that a canary with the same limit does not double it.
type BucketKey struct {
	TeamID, SkillID int64
	manifest.RateLimit
}

// Bucket is a token bucket, told by the Unix microsecond at which it is full again.
type Bucket struct {
	BucketKey
	FullAt int64
	// Spent is the microseconds of refill that a replica's calls have used since it last told.
	Spent int64
}

// Turn is a breaker's opening or closing, at a Unix microsecond. The latest one holds.
type Turn struct {
	VersionID int64
	Digest    string
	Open      bool
	At        int64
	ResetSec  int
	// FailingSince is when the run of failures began that led to an opening.
	FailingSince int64
}

// News is what one replica tells, or what it hears from all.
type News struct {
	Buckets []Bucket
	Turns   []Turn
	// Since is the Unix microsecond from which Spent counts.
	Since int64
}

// Exchange stores a replica's news, and returns all that has changed after seen, with the next value for seen.
// It reads state and not messages, so a replica that is new or was cut off misses nothing.
func Exchange(ctx context.Context, database *db.DB, told News, seen time.Time) (heard News, latest time.Time, err error) {
	// One batch is one transaction, which ends without waiting for this server.
	batch := &pgx.Batch{}
	if len(told.Buckets)+len(told.Turns) > 0 {
		queueLock(batch)
		queueBuckets(batch, told)
		queueTurns(batch, told.Turns)
	}
	// One statement, so that both tables are read as of one moment.
	latest = seen
	batch.Queue(`
		SELECT changed_at, team_id, skill_id, calls, per_seconds, burst, full_at, 0, '', false, 0, 0, 0 FROM rate_buckets WHERE changed_at > $1
		UNION ALL
		SELECT changed_at, 0, 0, 0, 0, 0, 0, version_id, digest, open, turned_at, reset_sec, failing_since FROM breaker_turns WHERE changed_at > $1`, seen,
	).Query(func(rows pgx.Rows) error {
		var changed time.Time
		var b Bucket
		var t Turn
		_, err := pgx.ForEachRow(rows, []any{
			&changed, &b.TeamID, &b.SkillID, &b.Calls, &b.PerSeconds, &b.Burst, &b.FullAt,
			&t.VersionID, &t.Digest, &t.Open, &t.At, &t.ResetSec, &t.FailingSince,
		}, func() error {
			if changed.After(latest) {
				latest = changed
			}
			if b.Calls > 0 {
				heard.Buckets = append(heard.Buckets, b)
			} else {
				heard.Turns = append(heard.Turns, t)
			}
			return nil
		})
		return err
	})
	if err := database.Pool.SendBatch(ctx, batch).Close(); err != nil {
		return News{}, seen, err
	}
	return heard, latest, nil
}

// queueLock makes writers take turns, so that rows become visible in the order of their changed_at.
// They do not wait for the disk: after a crash, each replica still knows its own.
func queueLock(batch *pgx.Batch) {
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true), pg_advisory_xact_lock(hashtextextended('limits', 0))`)
}

func queueBuckets(batch *pgx.Batch, told News) {
	var teams, skills, calls, periods, bursts, fullAt, spent []int64
	for _, b := range told.Buckets {
		teams, skills, fullAt, spent = append(teams, b.TeamID), append(skills, b.SkillID), append(fullAt, b.FullAt), append(spent, b.Spent)
		calls, periods, bursts = append(calls, int64(b.Calls)), append(periods, int64(b.PerSeconds)), append(bursts, int64(b.Burst))
	}
	batch.Queue(`
		INSERT INTO rate_buckets
		SELECT team_id, skill_id, calls, per_seconds, burst, greatest(told.full_at, greatest(stored.full_at, $8) + told.spent), clock_timestamp()
		FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[])
			AS told (team_id, skill_id, calls, per_seconds, burst, full_at, spent)
		LEFT JOIN rate_buckets stored USING (team_id, skill_id, calls, per_seconds, burst)
		ON CONFLICT (team_id, skill_id, calls, per_seconds, burst) DO UPDATE SET full_at = excluded.full_at, changed_at = excluded.changed_at`,
		teams, skills, calls, periods, bursts, fullAt, spent, told.Since)
}

func queueTurns(batch *pgx.Batch, turns []Turn) {
	for _, t := range turns {
		batch.Queue(`
			INSERT INTO breaker_turns AS stored VALUES ($1, $2, $3, $4, $5, $6, clock_timestamp())
			ON CONFLICT (version_id, digest) DO UPDATE
			SET open = excluded.open, turned_at = excluded.turned_at, reset_sec = excluded.reset_sec,
				failing_since = excluded.failing_since, changed_at = excluded.changed_at
			WHERE excluded.turned_at > stored.turned_at`, t.VersionID, t.Digest, t.Open, t.At, t.ResetSec, t.FailingSince)
	}
}

// DeleteOld removes the buckets that are full, and the turns that no longer matter.
func DeleteOld(ctx context.Context, database *db.DB, now time.Time) error {
	batch := &pgx.Batch{}
	queueLock(batch)
	batch.Queue(`DELETE FROM rate_buckets WHERE full_at < $1`, now.UnixMicro())
	batch.Queue(`DELETE FROM breaker_turns WHERE turned_at + reset_sec * 1000000 < $1`, now.Add(-breakerMemory).UnixMicro())
	return database.Pool.SendBatch(ctx, batch).Close()
}
