package catalog

import (
	"time"

	"skillyard/internal/db"
)

// Flag marks a skill as left behind by a deactivated person. Handing it over clears the mark.
func Flag(tx db.Tx, skillID, userID int64, now time.Time) error {
	return tx.Exec("INSERT INTO skill_flags VALUES (?, ?, ?) ON CONFLICT DO NOTHING", skillID, userID, now).Error
}

// ClearFlagsOf clears the marks that one person's deactivation left.
func ClearFlagsOf(tx db.Tx, userID int64) error {
	return tx.Exec("DELETE FROM skill_flags WHERE user_id = ?", userID).Error
}

func (l *Listing) clearFlags(tx db.Tx) error {
	return tx.Exec("DELETE FROM skill_flags WHERE skill_id = ?", l.ID).Error
}
