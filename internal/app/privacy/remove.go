package privacy

import (
	"encoding/json"

	"github.com/google/uuid"

	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// batchSize is how many calls one transaction takes.
const batchSize = 500

// removePayloads rewrites only the trace and the error's text, which the ledger and the audit chain leave out.
func removePayloads(tx db.Tx, ids []uuid.UUID, why gateway.Removal) error {
	if len(ids) == 0 {
		return nil
	}
	var stored []struct {
		ID      uuid.UUID
		EndUser []byte
		Trace   gateway.Trace `gorm:"serializer:json"`
		Error   *fault.Error  `gorm:"serializer:json"`
	}
	err := tx.Raw(`SELECT id, end_user, trace, error FROM calls WHERE id IN ? AND NOT starts_with(trace, ?) ORDER BY id FOR UPDATE`, ids, erasedTrace).Scan(&stored).Error
	if err != nil {
		return err
	}
	type rewritten struct {
		ID    uuid.UUID    `json:"id"`
		Trace string       `json:"trace"`
		Error *fault.Error `json:"error"`
	}
	rows := make([]rewritten, len(stored))
	for i, call := range stored {
		var endUser calls.EndUser
		copy(endUser[:], call.EndUser)
		call.Trace.DropPayloads(why, endUser)
		trace, _ := json.Marshal(call.Trace) // Strings and integers always encode.
		rows[i] = rewritten{call.ID, string(trace), call.Trace.ErrorWithoutPayloads(call.Error)}
	}
	encoded, _ := json.Marshal(rows)
	err = tx.Exec(`UPDATE calls SET trace = given.trace, error = given.error
		FROM jsonb_to_recordset(?::jsonb) AS given (id uuid, trace text, error jsonb) WHERE calls.id = given.id AND calls.id IN ?`, string(encoded), ids).Error
	if err != nil {
		return err
	}
	// A path into an answer can hold its keys.
	return tx.Exec(`UPDATE shadow_runs SET detail = '' WHERE call_id IN ? AND starts_with(detail, '/')`, ids).Error
}

// erasedTrace is how an erased call's trace begins.
const erasedTrace = `{"removed":"` + string(gateway.Erased) + `"`
