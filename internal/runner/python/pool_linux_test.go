package python

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

const mayHold = "def run(wait=False):\n if wait: hold()\n return 1"

func TestCallsRunAtOnceFromOneFetch(t *testing.T) {
	runner, s := newRunner(t, confined(), Config{}), newTagged(mayHold)
	fetch, fetches := s.Files, make(chan struct{}, 100)
	s.Files = func(ctx context.Context) (bundle.Files, error) {
		fetches <- struct{}{}
		return fetch(ctx)
	}
	var finishes []func() gateway.Reply
	for range 4 {
		finishes = append(finishes, s.start(t.Context(), runner, `{"wait":true}`))
	}
	s.await(t, "held", 4)
	interpreters := 4
	if confined().Nests() {
		interpreters = 1
	}
	require.Len(t, s.processes("bwrap"), interpreters)
	require.Len(t, fetches, interpreters)
	for _, finish := range finishes {
		requireData(t, `1`, finish())
	}
}

func TestTheLeastRecentlyUsedInterpreterMakesRoom(t *testing.T) {
	runner := newRunner(t, unconfined(), Config{MaxInterpreters: 2})
	a, b, c := newTagged(mayHold), newTagged(mayHold), newTagged(mayHold)
	for _, s := range []tagged{a, b, a, c} {
		requireData(t, `1`, run(runner, s.Program, `{}`))
	}
	b.await(t, "", 0)
	require.NotEmpty(t, a.processes(""))
	require.NotEmpty(t, c.processes(""))
}

func TestAFullPoolMakesCallsWait(t *testing.T) {
	runner := newRunner(t, confined(), Config{MaxInterpreters: 1})
	busy, other := newTagged(mayHold), newTagged(mayHold)
	finishBusy := busy.start(t.Context(), runner, `{"wait":true}`)
	busy.await(t, "held", 1)
	finishWaiting := other.start(t.Context(), runner, `{}`)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	reply := runUntil(ctx, runner, other.Program, `{}`)
	require.Equal(t, gateway.NotSent, reply.Outcome)
	require.Equal(t, fault.Timeout, reply.Err.Code)

	requireData(t, `1`, finishBusy())
	requireData(t, `1`, finishWaiting())
}

func TestOnlyIdleInterpretersAreDropped(t *testing.T) {
	runner := newRunner(t, confined(), Config{IdleTimeout: 20 * time.Millisecond})
	busy, idle := newTagged(mayHold), newTagged(mayHold)
	requireData(t, `1`, run(runner, busy.Program, `{}`))
	finish := busy.start(t.Context(), runner, `{"wait":true}`)
	busy.await(t, "held", 1)
	requireData(t, `1`, run(runner, idle.Program, `{}`))
	idle.await(t, "", 0)
	requireData(t, `1`, finish())
	requireData(t, `1`, run(runner, idle.Program, `{}`))
}

func TestManyCallersEachGetTheirOwnAnswer(t *testing.T) {
	runner := newRunner(t, confined(), Config{MaxInterpreters: 2})
	replies := make([]gateway.Reply, 150)
	var callers sync.WaitGroup
	for i := range replies {
		callers.Go(func() {
			replies[i] = run(runner, skill(fmt.Sprintf("def run(n): return [%d, n]", i%3)), fmt.Sprintf(`{"n":%d}`, i))
		})
	}
	callers.Wait()
	for i, reply := range replies {
		requireData(t, fmt.Sprintf("[%d,%d]", i%3, i), reply)
	}
}
