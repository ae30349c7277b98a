package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/operations"
	"skillyard/internal/authz"
	"skillyard/internal/queue"
)

// Jobs is the scheduled jobs, and the queue's unfinished work.
type Jobs struct {
	Items []Job        `json:"items" nullable:"false"`
	Queue []QueueDepth `json:"queue" nullable:"false"`
}

// Job is a scheduled job.
type Job struct {
	Name         string    `json:"name"`
	Shared       bool      `json:"shared" doc:"Whether one replica runs it for all."`
	Runs         []JobRun  `json:"runs" doc:"One for a shared job, and otherwise one for each replica."`
	Failures     int64     `json:"failures" doc:"In the last seven days."`
	LastFailedAt time.Time `json:"last_failed_at,omitzero"`
	LastError    string    `json:"last_error,omitempty"`
}

// JobRun is a job's last and next run.
type JobRun struct {
	Replica        string    `json:"replica,omitempty"`
	LastRunAt      time.Time `json:"last_run_at,omitzero"`
	NextRunAt      time.Time `json:"next_run_at"`
	DurationMS     int64     `json:"duration_ms"`
	Running        bool      `json:"running"`
	FailuresInARow int       `json:"failures_in_a_row"`
}

// QueueDepth is the unfinished work of one kind.
type QueueDepth struct {
	Kind      string     `json:"kind"`
	Waiting   int64      `json:"waiting"`
	Running   int64      `json:"running"`
	Retrying  int64      `json:"retrying"`
	GivenUp   int64      `json:"given_up"`
	OldestDue *time.Time `json:"oldest_due_at,omitempty"`
}

// QueueFailure is queued work whose last try failed.
type QueueFailure struct {
	ID        string     `json:"id"`
	Kind      string     `json:"kind"`
	Attempts  int        `json:"attempts"`
	Error     string     `json:"error"`
	FailedAt  time.Time  `json:"failed_at"`
	NextTryAt *time.Time `json:"next_try_at,omitempty" doc:"Absent if it has been given up."`
}

func (a *API) mountJobs() {
	const tag = "Jobs"
	route(a, op{"list-jobs", http.MethodGet, "/jobs", 0, tag, "List the scheduled jobs, and count the queue"}, a.listJobs)
	route(a, op{"list-queue-failures", http.MethodGet, "/jobs/failing", 0, tag, "List queued work whose last try failed"}, a.listQueueFailures)
	action(a, op{"retry-queued-job", http.MethodPost, "/jobs/failing/{id}/retry", 0, tag, "Try failed work again now"}, a.retryQueuedJob)
}

func (a *API) listJobs(ctx context.Context, actor authz.Actor, _ *struct{}) (Jobs, error) {
	jobs, err := a.app.Operations.Jobs(ctx, actor)
	if err != nil {
		return Jobs{}, err
	}
	depths, err := a.app.Operations.QueueDepths(ctx, actor)
	return Jobs{each(jobs, jobOf), each(depths, func(d queue.Depth) QueueDepth { return QueueDepth(d) })}, err
}

func jobOf(j operations.Job) Job {
	runs := each(j.Runs, func(r operations.Run) JobRun {
		return JobRun{Replica: r.Replica, LastRunAt: r.LastAt, NextRunAt: r.NextAt, DurationMS: r.Took.Milliseconds(), Running: r.Running, FailuresInARow: r.Failures}
	})
	return Job{Name: j.Name, Shared: j.Shared, Runs: runs, Failures: j.Failures, LastFailedAt: j.LastFailedAt, LastError: j.LastError}
}

func (a *API) listQueueFailures(ctx context.Context, actor authz.Actor, in *Paged) (List[QueueFailure], error) {
	page, err := a.app.Operations.QueueFailures(ctx, actor, in.page())
	return listOf(page, func(f queue.Failure) QueueFailure {
		return QueueFailure{ID: id(f.ID), Kind: f.Kind, Attempts: f.Attempts, Error: f.Error, FailedAt: f.FailedAt, NextTryAt: f.NextAt}
	}), err
}

func (a *API) retryQueuedJob(ctx context.Context, actor authz.Actor, in *IDPath) error {
	return a.app.Operations.Retry(ctx, actor, in.number())
}
