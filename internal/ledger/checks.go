package ledger

import (
	"time"

	"skillyard/internal/db"
)

// Check is the stored result of a Verify.
type Check struct {
	// ID is zero if the ledger has never been checked.
	ID        int64
	CheckedAt time.Time
	CheckedBy string
	Problems  []string `gorm:"serializer:json"`
}

// TableName tells GORM where checks are.
func (Check) TableName() string { return "ledger_checks" }

// LastCheck reads the latest result.
func LastCheck(tx db.Tx) (check Check, err error) {
	err = tx.Order("id DESC").Limit(1).Find(&check).Error
	return check, err
}

// Store keeps a result in place of the last.
func (c *Check) Store(tx db.Tx) error {
	if err := tx.Create(c).Error; err != nil {
		return err
	}
	return tx.Delete(&Check{}, "id < ?", c.ID).Error
}
