package identity

import (
	"encoding/json"
	"time"

	"skillyard/internal/db"
)

// Use is a moment at which a credential was shown.
type Use struct {
	ID int64     `json:"id"`
	At time.Time `json:"at"`
}

// StoreUses moves each credential's last use forward. It passes over rows that others are changing,
// so that it never holds up or deadlocks with a sign-out, or with another replica's uses.
func StoreUses(tx db.Tx, uses []Use) error {
	encoded, err := json.Marshal(uses)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE credentials c SET last_used_at = greatest(c.last_used_at, free.at)
		FROM (SELECT id, u.at FROM json_to_recordset(?::json) AS u(id bigint, at timestamptz) JOIN credentials USING (id)
			FOR UPDATE OF credentials SKIP LOCKED) free
		WHERE c.id = free.id`, string(encoded)).Error
}
