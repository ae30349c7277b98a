package calls

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Retention is how long records are kept.
type Retention struct {
	// Months is how long a month's records outlast its end. Zero is for good.
	Months int
	// KeptFrom is the time before which records have been dropped, or zero if none has.
	KeptFrom time.Time
}

// ReadRetention reads it.
func ReadRetention(tx db.Tx) (r Retention, err error) {
	err = tx.Table("call_retention").Scan(&r).Error
	r.KeptFrom = r.KeptFrom.UTC()
	return r, err
}

// SetRetention applies from the next DropOld.
func SetRetention(tx db.Tx, months int) error {
	// Waits for a drop that is under way, so that none goes by the old time after this commits.
	if _, err := lockPartitions(tx); err != nil {
		return err
	}
	return tx.Exec("UPDATE call_retention SET months = ?", months).Error
}

// Dropped reports whether a call with that id would have lost its record.
func (r Retention) Dropped(id uuid.UUID) bool {
	return id.Version() == 7 && Began(id).Before(r.KeptFrom)
}

// Notice tells a reader why records are missing.
func (r Retention) Notice() string {
	return "The records of calls begun before " + r.KeptFrom.Format("2 January 2006") + " (UTC) were dropped at the end of their retention."
}

// ExplainMissing is the error for a call that has no record: one that names retention if that is the cause, or else otherwise.
func ExplainMissing(tx db.Tx, id uuid.UUID, otherwise error) error {
	r, err := ReadRetention(tx)
	if err != nil || !r.Dropped(id) {
		return cmp.Or(err, otherwise)
	}
	return fault.New(fault.NotFound, "Call %s is no longer on record. %s Their charges are still in the ledger.", id, r.Notice())
}

// RequireKept refuses a period that begins before the records do, so that no export passes for whole when it is not.
func RequireKept(tx db.Tx, field string, from time.Time) error {
	r, err := ReadRetention(tx)
	if err == nil && from.Before(r.KeptFrom) {
		return fault.Field(field, "%s Begin with that day or a later one.", r.Notice())
	}
	return err
}

// DropOld drops the partitions whose time is up. It returns their names, and the retention as it now stands.
// Calls wait from then until the transaction ends.
func DropOld(tx db.Tx, now time.Time) (dropped []string, r Retention, err error) {
	partitions, badList := lockPartitions(tx)
	r, err = ReadRetention(tx)
	if err = cmp.Or(badList, err); err != nil || r.Months == 0 {
		return nil, r, err
	}
	oldest := monthOf(now).AddDate(0, -r.Months, 0)
	due := slices.DeleteFunc(partitions, func(p partition) bool { return Began(p.Above).After(oldest) })
	if len(due) == 0 {
		return nil, r, nil
	}
	// Calls queue behind a request for this lock, so it does not wait out a backup or an export.
	if err := tx.Exec("SET LOCAL lock_timeout = '250ms'; LOCK TABLE calls; SET LOCAL lock_timeout TO DEFAULT").Error; err != nil {
		return nil, r, fmt.Errorf("a long reading of calls, such as a backup, puts off dropping their old records until the next run: %w", err)
	}
	for _, p := range due {
		if err := tx.Exec("DROP TABLE " + p.Name).Error; err != nil {
			return nil, r, err
		}
		dropped = append(dropped, p.Name)
	}
	if end := Began(due[len(due)-1].Above); end.After(r.KeptFrom) {
		r.KeptFrom = end
	}
	return dropped, r, tx.Exec("UPDATE call_retention SET kept_from = ?", r.KeptFrom).Error
}
