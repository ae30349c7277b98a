package async

import (
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"skillyard/internal/db"
)

// Opening is a new open call, with all that is sealed of it. Webhook may be nil.
type Opening struct {
	Call
	Sealed, Webhook []byte
}

// QueueOpening queues the writing of a call, for the commit that places its hold.
func QueueOpening(batch *pgx.Batch, o *Opening) {
	batch.Queue(`INSERT INTO open_calls (id, team_id, agent_id, user_id, skill_id, version_id, provider_team_id, trace_id, authorized_by,
			end_user, terminations, repeatable, started_at, expires_at, closes_at, callback_hash, sealed)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)`,
		db.UUID(o.ID), o.TeamID, o.AgentID, o.UserID, o.SkillID, o.VersionID, o.ProviderTeamID, o.TraceID, o.AuthorizedBy,
		o.EndUser, o.Terminations, o.Repeatable, o.StartedAt, o.ExpiresAt, o.ClosesAt, o.CallbackHash, o.Sealed)
	if o.Webhook != nil {
		batch.Queue(`INSERT INTO call_webhooks (call_id, team_id, sealed) VALUES ($1, $2, $3)`, db.UUID(o.ID), o.TeamID, o.Webhook)
	}
}

// QueueTurns queues the locking of those calls, and the reading of their latest turns into turns.
func QueueTurns(batch *pgx.Batch, ids []uuid.UUID, turns map[uuid.UUID]int64) {
	batch.Queue(`SELECT id, turn FROM open_calls WHERE id = ANY($1) ORDER BY id FOR UPDATE`, db.UUIDs(ids)).Query(func(rows pgx.Rows) error {
		var id [16]byte
		var turn int64
		_, err := pgx.ForEachRow(rows, []any{&id, &turn}, func() error {
			turns[id] = turn
			return nil
		})
		return err
	})
}

// QueueEnding queues the end of a call and the dropping of its payloads, for the commit that settles it.
func QueueEnding(batch *pgx.Batch, id uuid.UUID, outcome, code string) {
	batch.Queue(`UPDATE open_calls SET state = 'ended', outcome = $2, code = $3, sealed = NULL, answer = NULL, callback_hash = NULL WHERE id = $1`,
		db.UUID(id), outcome, code)
}
