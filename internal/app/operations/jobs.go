package operations

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/queue"
)

// Job is a scheduled job, across the replicas.
type Job struct {
	Name string
	// Shared is true if one replica runs it for all.
	Shared bool
	// Runs has one entry for a shared job, and otherwise one for each replica.
	Runs []Run
	PastFailures
}

// Run is a job's last and next run.
type Run struct {
	// Replica is empty for a shared job.
	Replica string
	// LastAt is zero until a run has ended.
	LastAt, NextAt time.Time
	Took           time.Duration
	Running        bool
	// Failures counts those in a row.
	Failures int
}

// PastFailures are a job's failures in the last week.
type PastFailures struct {
	Failures     int64
	LastFailedAt time.Time
	LastError    string
}

// Failing reports whether the job's last run failed anywhere.
func (j Job) Failing() bool {
	return slices.ContainsFunc(j.Runs, func(r Run) bool { return r.Failures > 0 })
}

// Jobs lists this replica's scheduled jobs as they stand on every replica, the failing ones first.
func (s *Service) Jobs(ctx context.Context, actor authz.Actor) ([]Job, error) {
	if err := s.Authorize(actor, authz.ReadJobs, authz.Org()); err != nil {
		return nil, err
	}
	own := s.ownReport()
	runs, err := s.runsOnReplicas(ctx, own)
	if err != nil {
		return nil, err
	}
	var shared []JobRun
	if err := s.DB.Read(ctx).Find(&shared).Error; err != nil {
		return nil, err
	}
	failures, err := s.pastFailures(ctx)
	jobs := make([]Job, len(own.Jobs))
	for i, turn := range own.Jobs {
		jobs[i] = Job{Name: turn.Name, Runs: runs[turn.Name], PastFailures: failures[turn.Name]}
		if at := slices.IndexFunc(shared, func(r JobRun) bool { return r.Name == turn.Name }); at >= 0 {
			r := shared[at]
			running := slices.ContainsFunc(jobs[i].Runs, func(r Run) bool { return r.Running })
			jobs[i].Shared, jobs[i].Runs = true, []Run{{LastAt: r.StartedAt, NextAt: r.DueAt, Took: r.EndedAt.Sub(r.StartedAt), Running: running, Failures: r.Failures}}
		}
	}
	slices.SortFunc(jobs, func(a, b Job) int {
		if a.Failing() == b.Failing() {
			return cmp.Compare(a.Name, b.Name)
		} else if a.Failing() {
			return -1
		}
		return 1
	})
	return jobs, err
}

func (s *Service) runsOnReplicas(ctx context.Context, own jobReport) (map[string][]Run, error) {
	var others []jobReport
	err := s.DB.Read(ctx).Order("replica").Find(&others, "replica <> ? AND reported_at > ?", own.Replica, own.ReportedAt.Add(-reportLifetime)).Error
	runs := map[string][]Run{}
	for _, report := range append([]jobReport{own}, others...) {
		for _, t := range report.Jobs {
			run := Run{Replica: report.Replica, LastAt: t.StartedAt, NextAt: report.ReportedAt, Took: t.Took, Running: !t.RunningSince.IsZero(), Failures: t.Failures}
			if started := cmp.Or(t.RunningSince, t.StartedAt); !started.IsZero() {
				run.NextAt = started.Add(t.Every)
			}
			runs[t.Name] = append(runs[t.Name], run)
		}
	}
	return runs, err
}

func (s *Service) pastFailures(ctx context.Context) (map[string]PastFailures, error) {
	var rows []struct {
		Name string
		PastFailures
	}
	err := s.DB.Read(ctx).Raw(`
		SELECT DISTINCT ON (name) name, (sum(count) OVER (PARTITION BY name))::bigint AS failures, last_at AS last_failed_at, error AS last_error
		FROM job_failures WHERE last_at > ? ORDER BY name, hour DESC`, s.Clock.Now().Add(-failureLifetime)).Scan(&rows).Error
	failures := map[string]PastFailures{}
	for _, row := range rows {
		failures[row.Name] = row.PastFailures
	}
	return failures, err
}

// QueueDepths counts the queue's unfinished work by kind.
func (s *Service) QueueDepths(ctx context.Context, actor authz.Actor) ([]queue.Depth, error) {
	if err := s.Authorize(actor, authz.ReadJobs, authz.Org()); err != nil {
		return nil, err
	}
	return queue.Depths(s.DB.Read(ctx))
}

// QueueFailures lists the queued work whose last try failed, newest first.
func (s *Service) QueueFailures(ctx context.Context, actor authz.Actor, page paging.Request) (paging.Page[queue.Failure], error) {
	if err := s.Authorize(actor, authz.ReadJobs, authz.Org()); err != nil {
		return paging.Page[queue.Failure]{}, err
	}
	return query.QueueFailures(s.DB.Read(ctx), page)
}

// Retry tries failed work again now.
func (s *Service) Retry(ctx context.Context, actor authz.Actor, id int64) error {
	if err := s.Authorize(actor, authz.RetryJobs, authz.Org()); err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		failure, err := s.Queue.Retry(ch.Tx, id)
		if err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "job.retry", Target: fmt.Sprint(failure.Kind, " ", id), Before: audit.Fields{"attempts": failure.Attempts, "error": failure.Error}})
	})
}
