package async

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/db"
)

// Lease is how long a call stays its server's without word from it.
const Lease = 30 * time.Second

const leaseEnd = `now() + make_interval(secs => ?)`

func changed(tx db.Tx, statement string, args ...any) (bool, error) {
	result := tx.Exec(statement, args...)
	return result.RowsAffected > 0, result.Error
}

// Take leases a queued call's next turn, unless the call has moved since it was read.
// begins says that the turn may give the skill its input.
func (c *Call) Take(tx db.Tx, begins bool) (bool, error) {
	taken, err := changed(tx, `UPDATE open_calls SET state = 'running', turn = turn + 1, lease_until = `+leaseEnd+`,
			begun = begun OR ?, woken = false, needs_job = false
		WHERE id = ? AND state = 'queued' AND turn = ? AND (answer IS NOT NULL) = ?`, Lease.Seconds(), begins, c.ID, c.Turn, c.Answered)
	if taken {
		c.State, c.Turn = Running, c.Turn+1
	}
	return taken, err
}

// Seize takes a locked call from whoever has it, in order to end it.
func (c *Call) Seize(tx db.Tx, why Stop) error {
	c.State, c.Turn, c.Stop = Running, c.Turn+1, why
	return tx.Exec(`UPDATE open_calls SET state = 'running', turn = ?, stop = ?, lease_until = `+leaseEnd+`, needs_job = false, callback_hash = NULL
		WHERE id = ?`, c.Turn, why, Lease.Seconds(), c.ID).Error
}

// Requeue puts a locked call whose turn was cut off back in the queue.
func (c *Call) Requeue(tx db.Tx, until time.Time) error {
	c.State = Queued
	return tx.Exec(`UPDATE open_calls SET state = 'queued', turn = turn + 1, lapses = lapses + 1, needs_job = true, expires_at = ? WHERE id = ?`, until, c.ID).Error
}

// Rest ends a turn with the call waiting or, if it was woken meanwhile, queued. It does nothing if the turn was taken away.
func (c *Call) Rest(tx db.Tx, sealed []byte, waitsFor string, until time.Time) error {
	return tx.Exec(`UPDATE open_calls SET state = CASE WHEN woken THEN 'queued' ELSE 'waiting' END, needs_job = woken,
			lapses = 0, sealed = ?, waits_for = ?, expires_at = ?
		WHERE id = ? AND state = 'running' AND turn = ?`, db.Bytes(sealed), waitsFor, until, c.ID, c.Turn).Error
}

// Wake queues a locked call that is waiting, until then at the least. One that is running gets another turn after this one.
func (c *Call) Wake(tx db.Tx, until time.Time) error {
	if c.State != Waiting {
		return tx.Exec(`UPDATE open_calls SET woken = true WHERE id = ?`, c.ID).Error
	}
	c.State = Queued
	return tx.Exec(`UPDATE open_calls SET state = 'queued', needs_job = true, expires_at = ? WHERE id = ?`, until, c.ID).Error
}

// Answer keeps what a locked call's callback said, and uses the callback up.
func (c *Call) Answer(tx db.Tx, sealed []byte) error {
	return tx.Exec(`UPDATE open_calls SET answer = ?, callback_hash = NULL WHERE id = ?`, db.Bytes(sealed), c.ID).Error
}

// ClaimJob reports whether the call needed a job, which the transaction must then add.
func ClaimJob(tx db.Tx, id uuid.UUID) (bool, error) {
	return changed(tx, `UPDATE open_calls SET needs_job = false WHERE id = ? AND needs_job`, id)
}

// Turn names one lease.
type Turn struct {
	ID   uuid.UUID
	Turn int64
}

// Renew extends the leases of those turns, once a third of each has passed, and returns the turns that still stand.
func Renew(tx db.Tx, turns []Turn) (standing []Turn, err error) {
	pairs := make([][]any, len(turns))
	for i, t := range turns {
		pairs[i] = []any{t.ID, t.Turn}
	}
	err = tx.Raw(`WITH renewed AS (UPDATE open_calls SET lease_until = `+leaseEnd+` WHERE id IN (
			SELECT id FROM open_calls WHERE (id, turn) IN ? AND state = 'running' AND lease_until < `+leaseEnd+` FOR UPDATE SKIP LOCKED))
		SELECT id, turn FROM open_calls WHERE (id, turn) IN ?`, Lease.Seconds(), pairs, Lease.Seconds()*2/3, pairs).Scan(&standing).Error
	return standing, err
}

// Close removes a settled call, and says how it ended. Of several transactions, one gets it.
func Close(tx db.Tx, id uuid.UUID) (e Ending, closed bool, err error) {
	err = tx.Raw(`DELETE FROM open_calls WHERE id = ? AND state = 'ended' RETURNING id AS call_id, outcome, code, stop`, id).Scan(&e).Error
	return e, e.CallID != uuid.Nil, err
}
