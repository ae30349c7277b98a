package calls

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/vault"
)

// Kept is a call's sealed result. It is stored apart from the record, so that it can be erased.
type Kept struct {
	CallID    uuid.UUID
	TeamID    int64
	Sealed    []byte
	ExpiresAt time.Time
}

func label(teamID int64, callID uuid.UUID) string { return fmt.Sprintf("result/%d/%s", teamID, callID) }

// Seal encrypts result's JSON so that it opens only as that team's call.
func Seal(keys *vault.Keyring, teamID int64, callID uuid.UUID, result any) ([]byte, error) {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return nil, err
	}
	return keys.Seal(plain.Bytes(), label(teamID, callID)), nil
}

// Unseal reverses Seal.
func Unseal(keys *vault.Keyring, teamID int64, callID uuid.UUID, sealed []byte, result any) error {
	plain, err := keys.Open(sealed, label(teamID, callID))
	if errors.Is(err, vault.ErrUnknownKey) {
		return fault.New(fault.Unavailable, "The result of call %s is kept under an encryption key that this server "+
			"does not have. Every replica needs the same keys.", callID).Because(err)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, result)
}

// FindSealed returns the result kept for a call, or nil.
func FindSealed(tx db.Tx, callID uuid.UUID, now time.Time) ([]byte, error) {
	var kept struct{ Sealed []byte }
	err := tx.Raw(`SELECT sealed FROM call_results WHERE call_id = ? AND expires_at > ?`, callID, now).Scan(&kept).Error
	return kept.Sealed, err
}

// EraseResults leaves an empty result in the place of each, so that its key is still known to have been answered.
func EraseResults(tx db.Tx, callIDs []uuid.UUID) error {
	return tx.Exec(`UPDATE call_results SET sealed = '' WHERE call_id IN ? AND length(sealed) > 0`, callIDs).Error
}

// QueueResults queues the keeping of results.
func QueueResults(batch *pgx.Batch, results []Kept) {
	if len(results) == 0 {
		return
	}
	batch.Queue(`
		INSERT INTO call_results (call_id, team_id, expires_at, sealed)
		SELECT unnest($1::uuid[]), unnest($2::bigint[]), unnest($3::timestamptz[]), unnest($4::bytea[])`,
		db.Column(results, func(k *Kept) pgtype.UUID { return db.UUID(k.CallID) }),
		db.Column(results, func(k *Kept) int64 { return k.TeamID }),
		db.Column(results, func(k *Kept) time.Time { return k.ExpiresAt }),
		db.Column(results, func(k *Kept) []byte { return k.Sealed }))
}

// DeleteExpired drops the keys and results whose time is up. Given a handle outside a transaction,
// it commits a few at a time and passes over locked rows, so that it never holds up a call.
func DeleteExpired(tx db.Tx, now time.Time) error {
	const step = 2000
	for _, table := range []string{"idempotency_keys", "call_results"} {
		for deleted := int64(step); deleted == step; {
			result := tx.Exec(`DELETE FROM `+table+` WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM `+table+` WHERE expires_at <= ? LIMIT ? FOR UPDATE SKIP LOCKED))`, now, step)
			if result.Error != nil {
				return result.Error
			}
			deleted = result.RowsAffected
		}
	}
	return nil
}
