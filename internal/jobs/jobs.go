// Package jobs runs the schedules. Each job is one call into app.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-co-op/gocron/v2"

	"skillyard/internal/app"
)

type job struct {
	name  string
	every time.Duration
	run   func(context.Context) error
}

// schedule lists the jobs. Every replica runs each of them, so each must be safe to run twice at once.
func schedule(a *app.App) []job {
	return []job{
		{"sweep expired holds", 10 * time.Second, a.Meter.Sweep},
		{"end terminated runs", 500 * time.Millisecond, a.Invoking.EndTerminatedRuns},
		{"store measures", 2 * time.Second, a.Monitoring.Flush},
		{"delete old measures and breaker events", time.Hour, a.Monitoring.DeleteOld},
		{"learn from searches and calls", 2 * time.Second, a.Marketplace.Learn},
		{"embed new versions", 2 * time.Second, a.Marketplace.Embed},
		{"delete old searches", 10 * time.Minute, a.Marketplace.DeleteOldSearches},
		{"delete expired keys and results", time.Minute, a.Meter.DeleteExpired},
		{"delete expired sessions and links", 10 * time.Minute, a.Accounts.DeleteExpired},
		{"forget old forms", time.Hour, a.Accounts.ForgetOldForms},
	}
}

// Start runs each job now and then on its schedule. stop cancels running jobs and waits for them.
func Start(a *app.App, log *slog.Logger) (stop func(), err error) {
	scheduler, err := gocron.NewScheduler()
	if err != nil {
		return nil, err
	}
	for _, j := range schedule(a) {
		task := gocron.NewTask(func(ctx context.Context) {
			if err := j.run(ctx); err != nil && ctx.Err() == nil {
				log.Error("a scheduled job failed", "job", j.name, "error", err)
			}
		})
		_, err := scheduler.NewJob(gocron.DurationJob(j.every), task, gocron.WithName(j.name),
			gocron.WithSingletonMode(gocron.LimitModeReschedule), gocron.WithStartAt(gocron.WithStartImmediately()))
		if err != nil {
			return nil, errors.Join(fmt.Errorf("schedule %q: %w", j.name, err), scheduler.Shutdown())
		}
	}
	scheduler.Start()
	return func() {
		if err := scheduler.Shutdown(); err != nil {
			log.Warn("scheduled jobs did not stop in time", "error", err)
		}
	}, nil
}
