package calls

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"skillyard/internal/db"
)

// KeyLifetime is how long a key, and the result kept for it, last from the start of their call.
const KeyLifetime = 24 * time.Hour

// Key is an idempotency key within a team. Only its hash is kept, since callers put order numbers
// and the like in their keys.
type Key struct {
	TeamID int64
	Hash   [sha256.Size]byte
}

// NewKey hashes the key that a team sent.
func NewKey(teamID int64, value string) Key { return Key{teamID, sha256.Sum256([]byte(value))} }

// Claim binds a key to a call.
type Claim struct {
	Key
	CallID      uuid.UUID
	VersionID   int64
	Fingerprint []byte
	StartedAt   time.Time
	Deadline    time.Time
	// ExpiresAt is zero for the usual KeyLifetime.
	ExpiresAt time.Time
}

// isLive is worded so that the planner cannot look a key up by way of the index on expires_at.
const isLive = `(expires_at > $3) IS TRUE`

// FindClaim returns the live claim on key, or nil, and its sealed result if the call has ended.
func FindClaim(ctx context.Context, database *db.DB, key Key, now time.Time) (claim *Claim, sealed []byte, err error) {
	c := Claim{Key: key}
	batch := &pgx.Batch{}
	// For this batch only. A plan cached while these tables were empty would otherwise read all of them.
	batch.Queue(`SELECT FROM set_config('enable_seqscan', 'off', true)`)
	batch.Queue(`
		SELECT call_id, version_id, fingerprint, started_at, deadline,
			(SELECT sealed FROM call_results r WHERE r.call_id = k.call_id)
		FROM idempotency_keys k WHERE team_id = $1 AND hash = $2 AND `+isLive, key.TeamID, key.Hash[:], now,
	).QueryRow(func(row pgx.Row) error {
		if err := row.Scan((*[16]byte)(&c.CallID), &c.VersionID, &c.Fingerprint, &c.StartedAt, &c.Deadline, &sealed); !errors.Is(err, pgx.ErrNoRows) {
			claim = &c
			return err
		}
		return nil
	})
	err = database.Pool.SendBatch(ctx, batch).Close()
	return claim, sealed, err
}

// QueueTaken queues a check of which keys have a live claim, and notes its call in taken.
func QueueTaken(batch *pgx.Batch, keys []Key, now time.Time, taken map[Key]uuid.UUID) {
	if len(keys) == 0 {
		return
	}
	batch.Queue(`
		SELECT team_id, hash, call_id FROM unnest($1::bigint[], $2::bytea[]) w (team_id, hash), LATERAL (
			SELECT call_id FROM idempotency_keys k WHERE k.team_id = w.team_id AND k.hash = w.hash AND `+isLive+` LIMIT 1) k`,
		db.Column(keys, func(k *Key) int64 { return k.TeamID }),
		db.Column(keys, func(k *Key) []byte { return k.Hash[:] }), now,
	).Query(func(rows pgx.Rows) error {
		var teamID int64
		var hash []byte
		var callID [16]byte
		_, err := pgx.ForEachRow(rows, []any{&teamID, &hash, &callID}, func() error {
			taken[Key{teamID, [sha256.Size]byte(hash)}] = callID
			return nil
		})
		return err
	})
}

// QueueClaims queues claims on keys that are not taken. An expired claim gives way.
func QueueClaims(batch *pgx.Batch, claims []Claim) {
	if len(claims) == 0 {
		return
	}
	batch.Queue(`
		INSERT INTO idempotency_keys (team_id, hash, fingerprint, call_id, version_id, started_at, deadline, expires_at)
		SELECT unnest($1::bigint[]), unnest($2::bytea[]), unnest($3::bytea[]), unnest($4::uuid[]), unnest($5::bigint[]),
			unnest($6::timestamptz[]), unnest($7::timestamptz[]), unnest($8::timestamptz[])
		ON CONFLICT (team_id, hash) DO UPDATE SET fingerprint = excluded.fingerprint, call_id = excluded.call_id,
			version_id = excluded.version_id, started_at = excluded.started_at, deadline = excluded.deadline,
			expires_at = excluded.expires_at`,
		db.Column(claims, func(c *Claim) int64 { return c.TeamID }),
		db.Column(claims, func(c *Claim) []byte { return c.Hash[:] }),
		db.Column(claims, func(c *Claim) []byte { return c.Fingerprint }),
		db.Column(claims, func(c *Claim) pgtype.UUID { return db.UUID(c.CallID) }),
		db.Column(claims, func(c *Claim) int64 { return c.VersionID }),
		db.Column(claims, func(c *Claim) time.Time { return c.StartedAt }),
		db.Column(claims, func(c *Claim) time.Time { return c.Deadline }),
		db.Column(claims, func(c *Claim) time.Time { return cmp.Or(c.ExpiresAt, c.StartedAt.Add(KeyLifetime)) }))
}

// QueueRelease queues the freeing of a key, if it is still bound to that call.
func QueueRelease(batch *pgx.Batch, key Key, callID uuid.UUID) {
	batch.Queue(`DELETE FROM idempotency_keys WHERE team_id = $1 AND hash = $2 AND call_id = $3`,
		key.TeamID, key.Hash[:], db.UUID(callID))
}
