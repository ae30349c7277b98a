package calls

import (
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"skillyard/internal/db"
)

// QueueKeyExpiry queues a new end for a key, if it is still bound to that call.
func QueueKeyExpiry(batch *pgx.Batch, key Key, callID uuid.UUID, at time.Time) {
	batch.Queue(`UPDATE idempotency_keys SET expires_at = $4 WHERE team_id = $1 AND hash = $2 AND call_id = $3`,
		key.TeamID, key.Hash[:], db.UUID(callID), at)
}

// QueueReplacement queues a call's last result in place of the pending one that was kept for it.
func QueueReplacement(batch *pgx.Batch, kept Kept) {
	batch.Queue(`UPDATE call_results SET sealed = coalesce($2, ''::bytea), expires_at = $3 WHERE call_id = $1`, db.UUID(kept.CallID), kept.Sealed, kept.ExpiresAt)
}
