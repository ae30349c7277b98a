package gate

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// The size of a load test.
const (
	LoadRate  = 100
	LoadCalls = 3 * LoadRate
)

// Load is what a load test measured. The times include the calls that failed.
type Load struct {
	Calls, Errors int
	P50, P99      time.Duration
	FirstError    string
}

// CanLoadTest reports whether a skill has examples that are safe to repeat, and that no team must pay for.
func CanLoadTest(m *manifest.Manifest) bool {
	return m.Limits.Idempotent && len(m.Examples) > 0 && len(m.Dependencies) == 0
}

// LoadTest runs a skill's examples in turn at LoadRate a second, whether or not earlier calls have
// answered, so that a slow skill cannot slow the test down and look well.
func (g *Gate) LoadTest(ctx context.Context, runnable *gateway.Runnable, environment *gateway.Environment) (Load, error) {
	m := runnable.Manifest
	if !CanLoadTest(m) {
		return Load{}, fault.New(fault.InvalidRequest, "A load test repeats a skill's examples, so it needs examples and `idempotent: true` in runtime_constraints, and the skill must call no other.")
	}
	if !g.loadTesting.TryLock() {
		return Load{}, fault.New(fault.Conflict, "Another load test is running. Try again in a few seconds.")
	}
	defer g.loadTesting.Unlock()
	inputs := make([]json.RawMessage, len(m.Examples))
	for i, example := range m.Examples {
		var err error
		if inputs[i], err = gateway.PrepareInput(runnable.Input, example.Input); err != nil {
			return Load{}, err
		}
	}
	// The first call pays for starting up, which steady traffic does not.
	g.runners.RunOnce(ctx, runnable, environment, inputs[0])

	times, failures := make([]time.Duration, LoadCalls), make([]*fault.Error, LoadCalls)
	var calls sync.WaitGroup
	start := time.Now()
	for i := 0; i < LoadCalls && ctx.Err() == nil; i++ {
		due := start.Add(time.Duration(i) * time.Second / LoadRate)
		time.Sleep(time.Until(due))
		calls.Go(func() {
			failures[i] = g.runners.RunOnce(ctx, runnable, environment, inputs[i%len(inputs)]).Err
			times[i] = time.Since(due)
		})
	}
	calls.Wait()

	slices.Sort(times)
	load := Load{Calls: LoadCalls, P50: times[LoadCalls/2-1], P99: times[LoadCalls*99/100-1]}
	if failures = slices.DeleteFunc(failures, func(f *fault.Error) bool { return f == nil }); len(failures) > 0 {
		load.Errors, load.FirstError = len(failures), environment.Scrub(failures[0].Message)
	}
	return load, ctx.Err()
}
