// Package jobs runs the schedules and works the queue. Each job is one call into app.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-co-op/gocron/v2"
	"golang.org/x/time/rate"

	"skillyard/internal/app"
	"skillyard/internal/db"
)

type job struct {
	name  string
	every time.Duration
	run   func(context.Context) error
}

// Start runs each job now and then on its schedule, and works the queue. stop ends both and waits.
func Start(a *app.App, log *slog.Logger) (stop func(), err error) {
	scheduler, err := gocron.NewScheduler()
	if err != nil {
		return nil, err
	}
	// While the database is away every job fails, some several times a second.
	outageReports := rate.Sometimes{Interval: 10 * time.Second}
	for _, j := range schedule(a) {
		run := a.Operations.Track(j.name, j.every, j.run)
		task := gocron.NewTask(func(ctx context.Context) {
			err := run(ctx)
			report := func() { log.Error("a scheduled job failed", "job", j.name, "error", err) }
			switch {
			case err == nil || ctx.Err() != nil:
			case db.IsUnreachable(err):
				outageReports.Do(report)
			default:
				report()
			}
		})
		_, err := scheduler.NewJob(gocron.DurationJob(j.every), task, gocron.WithName(j.name),
			gocron.WithSingletonMode(gocron.LimitModeReschedule), gocron.WithStartAt(gocron.WithStartImmediately()))
		if err != nil {
			return nil, errors.Join(fmt.Errorf("schedule %q: %w", j.name, err), scheduler.Shutdown())
		}
	}
	stopQueue, err := a.Queue.Start(workers(a)...)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the queue: %w", err), scheduler.Shutdown())
	}
	scheduler.Start()
	return func() {
		if err := scheduler.Shutdown(); err != nil {
			log.Warn("scheduled jobs did not stop in time", "error", err)
		}
		stopQueue()
	}, nil
}
