package operations

import (
	"context"
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/text"
)

const (
	// ReportEvery is how often each replica stores how its jobs stand.
	ReportEvery = 10 * time.Second
	// A replica that has been silent for this long is taken to have gone.
	reportLifetime  = time.Minute
	failureLifetime = 7 * 24 * time.Hour
)

// Turn is how a scheduled job stands on one replica. Its JSON is stored, for a minute.
type Turn struct {
	Name  string
	Every time.Duration
	// StartedAt and Took are those of the last run that ended.
	StartedAt time.Time
	Took      time.Duration
	// RunningSince is zero between runs.
	RunningSince time.Time
	// Failures counts those in a row.
	Failures int
}

type jobReport struct {
	Replica    string `gorm:"primaryKey"`
	ReportedAt time.Time
	Jobs       []Turn `gorm:"serializer:json"`
}

// Track returns a job that also notes its runs. Only a failure costs a query.
func (s *Service) Track(name string, every time.Duration, job func(context.Context) error) func(context.Context) error {
	turn := &Turn{Name: name, Every: every}
	s.tracking.Lock()
	defer s.tracking.Unlock()
	s.turns = append(s.turns, turn)
	return func(ctx context.Context) error {
		s.tracking.Lock()
		turn.RunningSince = s.Clock.Now()
		s.tracking.Unlock()
		err := job(ctx)
		s.endTurn(turn, err)
		if err != nil && ctx.Err() == nil {
			s.countFailure(ctx, name, err)
		}
		return err
	}
}

func (s *Service) endTurn(turn *Turn, failure error) {
	s.tracking.Lock()
	defer s.tracking.Unlock()
	turn.StartedAt, turn.Took, turn.RunningSince = turn.RunningSince, s.Clock.Now().Sub(turn.RunningSince), time.Time{}
	if turn.Failures++; failure == nil {
		turn.Failures = 0
	}
}

func (s *Service) countFailure(ctx context.Context, name string, failure error) {
	now := s.Clock.Now()
	// If the database is what failed, the log has it.
	_ = s.DB.Read(ctx).Exec(`
		INSERT INTO job_failures AS f VALUES (?, ?, 1, ?, ?)
		ON CONFLICT (name, hour) DO UPDATE SET count = f.count + 1, last_at = excluded.last_at, error = excluded.error`,
		name, now.Truncate(time.Hour), now, text.Clip(failure.Error(), maxErrorLength))
}

func (s *Service) ownReport() jobReport {
	s.tracking.Lock()
	defer s.tracking.Unlock()
	report := jobReport{Replica: s.replica, ReportedAt: s.Clock.Now(), Jobs: make([]Turn, len(s.turns))}
	for i, turn := range s.turns {
		report.Jobs[i] = *turn
	}
	return report
}

// Report stores how this replica's jobs stand, for the others to show.
func (s *Service) Report(ctx context.Context) error {
	return s.DB.Read(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(new(s.ownReport())).Error
}

// DeleteOld removes old failures, and the reports of replicas that have gone.
func (s *Service) DeleteOld(ctx context.Context) error {
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	if err := tx.Delete(&jobReport{}, "reported_at < ?", now.Add(-reportLifetime)).Error; err != nil {
		return err
	}
	return tx.Exec("DELETE FROM job_failures WHERE last_at < ?", now.Add(-failureLifetime)).Error
}
