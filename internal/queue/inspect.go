package queue

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Depth is how much work of one kind is not done. What was given up is kept for a week.
type Depth struct {
	Kind                                string
	Waiting, Running, Retrying, GivenUp int64
	// OldestDue is when the job that has waited longest for a worker became due.
	OldestDue *time.Time
}

// River leaves a job that it will soon try again "available", so errors tell it from a new one.
const (
	isRetrying = "state IN ('available', 'retryable', 'scheduled') AND cardinality(errors) > 0"
	isGivenUp  = "state IN ('cancelled', 'discarded')"
	isFailing  = "(" + isRetrying + " OR " + isGivenUp + ")"
)

// Depths counts the work that is not done, by kind.
func Depths(tx db.Tx) (depths []Depth, err error) {
	err = tx.Raw(`
		SELECT kind, count(*) FILTER (WHERE state = 'available' AND errors IS NULL) AS waiting,
			count(*) FILTER (WHERE state = 'running') AS running,
			count(*) FILTER (WHERE ` + isRetrying + `) AS retrying, count(*) FILTER (WHERE ` + isGivenUp + `) AS given_up,
			min(scheduled_at) FILTER (WHERE state = 'available' AND scheduled_at <= now()) AS oldest_due
		FROM river_job WHERE state <> 'completed' GROUP BY kind ORDER BY kind`).Scan(&depths).Error
	return depths, err
}

// Failure is a job whose last try failed. Its arguments are left out, since they can hold a mail's text.
type Failure struct {
	ID       int64
	Kind     string
	Attempts int
	Error    string
	FailedAt time.Time
	// NextAt is nil if it has been given up.
	NextAt *time.Time
}

// Failures selects every Failure, for a reader to order and page.
func Failures(tx db.Tx) db.Tx {
	return db.Tx{DB: tx.Table("river_job").Where(isFailing).Select(`id, kind, attempt AS attempts,
		regexp_replace(errors[cardinality(errors)]->>'error', '^JobCancelError: ', '') AS error,
		coalesce(attempted_at, created_at) AS failed_at, CASE WHEN finalized_at IS NULL THEN scheduled_at END AS next_at`)}
}

// Retry makes a job whose last try failed due now, even if it was given up.
func (q *Queue) Retry(tx db.Tx, id int64) (failure Failure, err error) {
	if err := Failures(tx).Where("id = ?", id).Find(&failure).Error; err != nil {
		return failure, err
	}
	if failure.ID == 0 {
		return failure, fault.New(fault.NotFound, "The queue has no failing job %d. It may have succeeded since.", id)
	}
	open, err := sqlTx(tx)
	if err != nil {
		return failure, err
	}
	return failure, q.retry(tx.Statement.Context, open, id)
}
