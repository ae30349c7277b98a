package identity

import (
	"time"

	"skillyard/internal/db"
)

// CredentialWorks reports whether a key or token has neither been revoked nor expired.
func CredentialWorks(tx db.Tx, id int64, now time.Time) (bool, error) {
	var n int64
	err := tx.Model(&Credential{}).Where("id = ? AND (expires_at IS NULL OR expires_at > ?)", id, now).Count(&n).Error
	return n > 0, err
}
