// Package calls keeps the record of each call, the idempotency keys that calls claim, and the
// results kept for those keys.
package calls

import (
	"encoding/hex"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"skillyard/internal/db"
	"skillyard/internal/money"
)

// Parties says who called what. Zero stands for none.
type Parties struct {
	TeamID         int64
	AgentID        int64
	UserID         int64
	SkillID        int64
	VersionID      int64
	ProviderTeamID int64
}

// Record is what is remembered of a call. Of its input and output it holds at most a preview.
type Record struct {
	ID uuid.UUID
	Parties
	StartedAt    time.Time
	Duration     time.Duration
	Outcome      string
	Units        int64
	Cost         money.Amount
	AuthorizedBy string
	// EndUser, Purpose and ConsentID outlast the payloads in Error and Trace.
	EndUser            EndUser
	Purpose, ConsentID string
	// TraceID is empty when it is DefaultTraceID.
	TraceID string
	// Error and Trace are JSON, or nil.
	Error, Trace []byte
	// Abandoned marks a record that stands in for one that the call's server never wrote.
	Abandoned bool
}

// DefaultTraceID is the trace id of a call that came with none.
func DefaultTraceID(callID uuid.UUID) string { return hex.EncodeToString(callID[:]) }

// Prior is what an existing record says of a call's settlement.
type Prior struct {
	Cost      money.Amount
	Abandoned bool
}

// QueuePriors queues the reading of those calls' records into priors.
func QueuePriors(batch *pgx.Batch, ids []uuid.UUID, priors map[uuid.UUID]Prior) {
	if len(ids) == 0 {
		return
	}
	batch.Queue(`SELECT id, cost, abandoned FROM calls WHERE id = ANY($1)`, db.UUIDs(ids)).Query(func(rows pgx.Rows) error {
		var id [16]byte
		var prior Prior
		_, err := pgx.ForEachRow(rows, []any{&id, (*int64)(&prior.Cost), &prior.Abandoned}, func() error {
			priors[id] = prior
			return nil
		})
		return err
	})
}

// QueueWithdrawals queues the removal of stand-in records, to make way for the true ones.
func QueueWithdrawals(batch *pgx.Batch, ids []uuid.UUID) {
	if len(ids) > 0 {
		batch.Queue(`DELETE FROM calls WHERE id = ANY($1) AND abandoned`, db.UUIDs(ids))
	}
}

// QueueRecords queues the writing of records. A call that has one keeps it.
func QueueRecords(batch *pgx.Batch, records []Record) {
	if len(records) == 0 {
		return
	}
	queueCallers(batch, records)
	batch.Queue(`
		INSERT INTO calls (id, started_at, duration_us, team_id, agent_id, user_id, skill_id, version_id,
			provider_team_id, units, cost, abandoned, outcome, authorized_by, trace_id, error, trace,
			end_user, purpose, consent_id)
		SELECT unnest($1::uuid[]), unnest($2::timestamptz[]), unnest($3::bigint[]), unnest($4::bigint[]),
			NULLIF(unnest($5::bigint[]), 0), NULLIF(unnest($6::bigint[]), 0), unnest($7::bigint[]),
			NULLIF(unnest($8::bigint[]), 0), unnest($9::bigint[]), unnest($10::bigint[]), unnest($11::bigint[]),
			unnest($12::boolean[]), unnest($13::text[]), unnest($14::text[]), NULLIF(unnest($15::text[]), ''),
			unnest($16::jsonb[]), unnest($17::text[]),
			unnest($18::bytea[]), NULLIF(unnest($19::text[]), ''), NULLIF(unnest($20::text[]), '')
		ON CONFLICT (id) DO NOTHING`,
		db.Column(records, func(r *Record) pgtype.UUID { return db.UUID(r.ID) }),
		db.Column(records, func(r *Record) time.Time { return r.StartedAt }),
		db.Column(records, func(r *Record) int64 { return r.Duration.Microseconds() }),
		db.Column(records, func(r *Record) int64 { return r.TeamID }),
		db.Column(records, func(r *Record) int64 { return r.AgentID }),
		db.Column(records, func(r *Record) int64 { return r.UserID }),
		db.Column(records, func(r *Record) int64 { return r.SkillID }),
		db.Column(records, func(r *Record) int64 { return r.VersionID }),
		db.Column(records, func(r *Record) int64 { return r.ProviderTeamID }),
		db.Column(records, func(r *Record) int64 { return r.Units }),
		db.Column(records, func(r *Record) int64 { return int64(r.Cost) }),
		db.Column(records, func(r *Record) bool { return r.Abandoned }),
		db.Column(records, func(r *Record) string { return r.Outcome }),
		db.Column(records, func(r *Record) string { return r.AuthorizedBy }),
		db.Column(records, func(r *Record) string { return r.TraceID }),
		db.Column(records, func(r *Record) []byte { return r.Error }),
		db.Column(records, func(r *Record) []byte { return r.Trace }),
		db.Column(records, func(r *Record) []byte { return r.EndUser.Bytes() }),
		db.Column(records, func(r *Record) string { return r.Purpose }),
		db.Column(records, func(r *Record) string { return r.ConsentID }))
}
