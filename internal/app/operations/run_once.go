package operations

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/text"
)

const (
	retryAfter     = time.Minute
	maxErrorLength = 1000
	// A shared job's lock takes one connection and its work others. Unbounded, jobs that fall due
	// together, as all do at a start, could hold the whole pool and wait for each other for ever.
	sharedAtOnce = 5
)

// JobRun is the latest run of a job that one replica runs for all.
type JobRun struct {
	Name                      string `gorm:"primaryKey"`
	DueAt, StartedAt, EndedAt time.Time
	// Failures counts those in a row, and Error is the last one's.
	Failures int
	Error    string
}

// Next says when a job that ran at some moment is due again.
type Next func(ctx context.Context, after time.Time) (time.Time, error)

// RunOnce runs a job if it is due and no other replica is running it. A run that was missed or cut
// off is still due, so it happens as soon as any replica is up.
func (s *Service) RunOnce(ctx context.Context, name string, next Next, job func(context.Context) error) error {
	select {
	case s.sharing <- struct{}{}:
		defer func() { <-s.sharing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var failure error
	err := s.DB.Tx(ctx, func(tx db.Tx) error {
		if mine, err := tx.TryLock("job " + name); err != nil || !mine {
			return err
		}
		run := JobRun{Name: name}
		if err := tx.Find(&run).Error; err != nil || s.Clock.Now().Before(run.DueAt) {
			return err
		}
		run.StartedAt = s.Clock.Now()
		due, err := next(ctx, run.StartedAt)
		if err != nil {
			return err
		}
		failure = job(ctx)
		run.end(s.Clock.Now(), due, failure)
		return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&run).Error
	})
	return errors.Join(failure, err)
}

func (r *JobRun) end(now, due time.Time, failure error) {
	r.EndedAt, r.DueAt = now, due
	if failure == nil {
		r.Failures, r.Error = 0, ""
		return
	}
	r.Failures++
	r.Error = text.Clip(failure.Error(), maxErrorLength)
	if retry := now.Add(time.Duration(r.Failures) * retryAfter); retry.Before(due) {
		r.DueAt = retry
	}
}
