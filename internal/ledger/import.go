package ledger

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// previewLife is how long a preview waits to be applied.
const previewLife = 24 * time.Hour

// BudgetImport is an uploaded file's plan, as JSON, and whether it has been carried out.
type BudgetImport struct {
	ID        int64
	FileName  string
	Plan      string
	CreatedAt time.Time
	AppliedAt *time.Time
}

// SaveImport stores a preview, and drops those that were never applied and are too old.
func SaveImport(tx db.Tx, i *BudgetImport) error {
	if err := tx.Exec(`DELETE FROM budget_imports WHERE applied_at IS NULL AND created_at < ?`, i.CreatedAt.Add(-previewLife)).Error; err != nil {
		return err
	}
	return tx.Create(i).Error
}

func liveImports(tx db.Tx, now time.Time) db.Tx {
	return db.Tx{DB: tx.Where("applied_at IS NOT NULL OR created_at >= ?", now.Add(-previewLife))}
}

// ImportByID finds an import that was applied, or a preview that still can be.
func ImportByID(tx db.Tx, id int64, now time.Time) (i BudgetImport, err error) {
	err = liveImports(tx, now).Where("id = ?", id).Take(&i).Error
	return i, db.OrNotFound(err, "There is no import %d. A preview lasts a day; upload the file again.", id)
}

// LatestImports lists at most limit, newest first.
func LatestImports(tx db.Tx, limit int, now time.Time) (all []BudgetImport, err error) {
	err = liveImports(tx, now).Order("id DESC").Limit(limit).Find(&all).Error
	return all, err
}

// GrantsLastImported returns when an import with that digest of its grants was last applied, or nil.
func GrantsLastImported(tx db.Tx, digest string) (at *time.Time, err error) {
	err = tx.Raw(`SELECT max(applied_at) FROM budget_imports WHERE plan->>'Grants' = ?`, digest).Row().Scan(&at)
	return at, err
}

// ClaimImport marks an import as applied. Only one transaction can.
func ClaimImport(tx db.Tx, id int64, now time.Time) error {
	claimed := tx.Exec(`UPDATE budget_imports SET applied_at = ? WHERE id = ? AND applied_at IS NULL`, now, id)
	if claimed.Error == nil && claimed.RowsAffected == 0 {
		return fault.New(fault.Conflict, "This import was already applied, so nothing more was done.")
	}
	return claimed.Error
}
