package queue

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/riverqueue/river"
)

const (
	workersAtOnce  = 4
	slowAtOnce     = 16
	promptAtOnce   = 16
	promptPoll     = 200 * time.Millisecond
	promptCooldown = 10 * time.Millisecond
	givenUpKept    = 7 * 24 * time.Hour
	jobTimeout     = time.Minute
	stopTimeout    = 5 * time.Second
)

// Worker does the jobs of one kind. A job may run again after a crash, so it must be safe to repeat.
type Worker struct {
	kind string
	work func(context.Context, json.RawMessage) error
}

// Handle makes a Worker. If work fails, the job is tried again later, unless the error is from GiveUp.
func Handle[J Job](work func(context.Context, J) error) Worker {
	var none J
	return Worker{none.Kind(), func(ctx context.Context, arguments json.RawMessage) error {
		var job J
		if err := json.Unmarshal(arguments, &job); err != nil {
			return GiveUp(err)
		}
		return work(ctx, job)
	}}
}

// GiveUp marks an error that trying again cannot mend.
func GiveUp(err error) error { return river.JobCancel(err) }

// Later puts a job off. It is no failure, and does not count as a try.
func Later(d time.Duration) error { return river.JobSnooze(d) }

// Start works the queue until stop is called. Jobs of other kinds are left for other replicas.
func (q *Queue) Start(workers ...Worker) (stop func(), err error) {
	if len(workers) == 0 {
		return func() {}, nil
	}
	all := river.NewWorkers()
	for _, w := range workers {
		river.AddWorkerArgs(all, stored{kind: w.kind}, river.WorkFunc(func(ctx context.Context, job *river.Job[stored]) error {
			err := w.work(ctx, job.EncodedArgs)
			if err != nil && !errors.As(err, new(*river.JobSnoozeError)) {
				q.log.Warn("a queued job failed", "kind", w.kind, "attempt", job.Attempt, "error", err)
			}
			return err
		}))
	}
	client, err := river.NewClient(q.driver(), &river.Config{
		Logger: q.log, Workers: all, FetchOnlyKnownKinds: true, CancelledJobRetentionPeriod: givenUpKept, DiscardedJobRetentionPeriod: givenUpKept,
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: workersAtOnce}, slowQueue: {MaxWorkers: slowAtOnce},
			promptQueue: {MaxWorkers: promptAtOnce, FetchPollInterval: promptPoll, FetchCooldown: promptCooldown},
		},
		JobTimeout: jobTimeout, RescueStuckJobsAfter: jobTimeout + 15*time.Second, SoftStopTimeout: stopTimeout,
	})
	if err != nil {
		return nil, err
	}
	return func() {
		if err := client.Stop(context.Background()); err != nil {
			q.log.Warn("the queue did not stop", "error", err)
		}
	}, client.Start(context.Background())
}
