package jobs

import (
	"context"
	"time"

	"skillyard/internal/app"
	"skillyard/internal/app/operations"
)

// lookEvery is how often each replica looks whether a slow job is due.
const lookEvery = 30 * time.Second

// once is a job that one replica runs for all.
func once(a *app.App, name string, every time.Duration, run func(context.Context) error) job {
	// Due a little early, so that a tick which comes a moment too soon does not skip a turn.
	next := func(_ context.Context, after time.Time) (time.Time, error) {
		return after.Add(every - min(every, lookEvery)/10), nil
	}
	return onceAt(a, name, min(every, lookEvery), next, run)
}

func onceAt(a *app.App, name string, look time.Duration, next operations.Next, run func(context.Context) error) job {
	return job{name, look, func(ctx context.Context) error { return a.Operations.RunOnce(ctx, name, next, run) }}
}
