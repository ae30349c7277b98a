package identity

import (
	"time"

	"skillyard/internal/db"
)

// ClaimForm notes that a person sent the form with this token, and reports whether it is the first time.
func ClaimForm(tx db.Tx, userID int64, token string, now time.Time) (first bool, err error) {
	result := tx.Exec("INSERT INTO sent_forms (user_id, hash, sent_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", userID, hashBytes(token), now)
	return result.RowsAffected == 1, result.Error
}

// ReleaseForm lets a form be sent again.
func ReleaseForm(tx db.Tx, userID int64, token string) error {
	return tx.Exec("DELETE FROM sent_forms WHERE user_id = ? AND hash = ?", userID, hashBytes(token)).Error
}

// ForgetForms drops the tokens of forms that were sent before a time.
func ForgetForms(tx db.Tx, before time.Time) error {
	return tx.Exec("DELETE FROM sent_forms WHERE sent_at < ?", before).Error
}
