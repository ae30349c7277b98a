package audit

import (
	"bytes"
	"slices"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/db"
)

// differing is a batch whose calls are not now as they were sealed.
type differing struct {
	ID, LastSerial  int64
	Intact          bool
	Sealed, Present []byte
}

// checkCalls has the database compare each batch, and looks into those that differ, one at a time.
// A batch that is older than what is kept may have lost its list, and must then have no calls either.
func (r *Report) checkCalls(tx db.Tx) (err error) {
	if r.KeptFrom, err = keptFrom(tx); err != nil {
		return err
	}
	var early []string
	if err := tx.Raw("SELECT id::text FROM calls WHERE serial <= 0 ORDER BY serial LIMIT ?", MaxProblems).Scan(&early).Error; err != nil {
		return err
	}
	for _, id := range early {
		r.problem("Call %s was slipped in before the first batch.", id)
	}
	for after := int64(0); len(r.Problems) < MaxProblems; {
		var batch differing
		found := tx.Raw(`
			SELECT * FROM (
				SELECT b.id, b.last_serial, coalesce(sha256(m.members) = b.digest, b.latest_call < ?) AS intact, m.members AS sealed,
					(SELECT `+members+` FROM calls c WHERE c.serial > b.after_serial AND c.serial <= b.last_serial) AS present
				FROM (SELECT * FROM audit_batches WHERE id > ? ORDER BY id OFFSET 0) b
				LEFT JOIN LATERAL (SELECT members FROM audit_batch_members WHERE batch_id = b.id OFFSET 0) m ON true
				ORDER BY b.id OFFSET 0
			) compared WHERE NOT intact OR sealed IS DISTINCT FROM present LIMIT 1`, r.KeptFrom, after).Scan(&batch)
		if found.Error != nil {
			return found.Error
		}
		if found.RowsAffected == 0 {
			break
		}
		if err := r.checkBatch(tx, batch); err != nil {
			return err
		}
		after = batch.ID
	}
	var sealed, unlisted int64
	err = tx.Raw(`
		SELECT coalesce(sum(calls), 0), coalesce(sum(calls) FILTER (WHERE m.batch_id IS NULL AND latest_call < ?), 0),
			(SELECT count(*) FROM calls WHERE serial > `+lastSealed+`)
		FROM audit_batches b LEFT JOIN audit_batch_members m ON m.batch_id = b.id`, r.KeptFrom).Row().Scan(&sealed, &unlisted, &r.UnsealedCalls)
	r.DroppedCalls += unlisted
	r.SealedCalls = sealed - r.DroppedCalls
	return err
}

func (r *Report) checkBatch(tx db.Tx, batch differing) error {
	if !batch.Intact || len(batch.Sealed)%memberSize != 0 {
		r.problem("The list of the calls in batch %d was altered or removed.", batch.ID)
		return nil
	}
	present := map[uuid.UUID][]byte{}
	for member := range slices.Chunk(batch.Present, memberSize) {
		present[uuid.UUID(member)] = member
	}
	for member := range slices.Chunk(batch.Sealed, memberSize) {
		id := uuid.UUID(member)
		now, there := present[id]
		delete(present, id)
		if there && !bytes.Equal(now, member) {
			r.problem("Call %s in batch %d was altered.", id, batch.ID)
		}
		if there {
			continue
		}
		if time.Unix(id.Time().UnixTime()).Before(r.KeptFrom) {
			r.DroppedCalls++
			continue
		}
		// A stand-in gives way to the call's true record, which a later batch seals.
		replaced := false
		if member[idSize] == 1 {
			err := tx.Raw("SELECT EXISTS (SELECT FROM calls WHERE id = ? AND NOT abandoned AND serial > ?)", id, batch.LastSerial).Scan(&replaced).Error
			if err != nil {
				return err
			}
		}
		if !replaced {
			r.problem("Call %s in batch %d is missing.", id, batch.ID)
		}
	}
	for member := range slices.Chunk(batch.Present, memberSize) {
		if id := uuid.UUID(member); present[id] != nil {
			r.problem("Call %s was slipped into batch %d.", id, batch.ID)
		}
	}
	return nil
}
