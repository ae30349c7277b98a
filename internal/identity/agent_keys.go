package identity

import (
	"time"

	"skillyard/internal/db"
)

// KeysOf lists an agent's keys, newest first.
func KeysOf(tx db.Tx, agentID int64) (keys []Credential, err error) {
	err = tx.Order("id DESC").Find(&keys, "agent_id = ?", agentID).Error
	return keys, err
}

// RetireKeys lets an agent's keys work no later than until. It never lengthens a key's life.
func RetireKeys(tx db.Tx, agentID int64, now, until time.Time) error {
	return tx.Exec("UPDATE credentials SET expires_at = least(expires_at, ?), replaced_at = coalesce(replaced_at, ?) WHERE agent_id = ?", until, now, agentID).Error
}
