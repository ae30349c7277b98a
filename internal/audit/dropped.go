package audit

import (
	"database/sql"
	"time"

	"skillyard/internal/db"
)

const dropAction = "calls.drop"

// CallsDropped is the event by which the chain learns that the records of calls begun before keptFrom may be gone.
func CallsDropped(partitions string, keptFrom time.Time) Event {
	return Event{Action: dropAction, Target: "call records", After: Fields{"partitions": partitions, "kept_from": keptFrom}}
}

// keptFrom goes by the entries, which the chain covers, and not by a setting, which could be changed unseen.
func keptFrom(tx db.Tx) (time.Time, error) {
	var from sql.NullTime
	err := tx.Raw(`SELECT max((after ->> 'kept_from')::timestamptz) FROM audit_entries WHERE action = ?`, dropAction).Row().Scan(&from)
	return from.Time, err
}

// DropMembers deletes the lists of the batches whose calls were all dropped. The chain holds without them.
func DropMembers(tx db.Tx, keptFrom time.Time) error {
	return tx.Exec(`DELETE FROM audit_batch_members USING audit_batches b WHERE batch_id = b.id AND b.latest_call < ?
		AND NOT EXISTS (SELECT FROM calls c WHERE c.serial > b.after_serial AND c.serial <= b.last_serial OFFSET 0)`, keptFrom).Error
}
