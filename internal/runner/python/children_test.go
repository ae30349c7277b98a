package python

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// family is a gateway.Nested whose every child is the function.
type family struct {
	gateway.Nested
	child func(context.Context, gateway.Child) gateway.Reply
}

func (f family) Call(ctx context.Context, child gateway.Child) (*gateway.Result, error) {
	reply := f.child(ctx, child)
	return &gateway.Result{Outcome: reply.Outcome, Data: reply.Data, Err: reply.Err}, nil
}

func runParent(runner *Runner, code string, depth int, child func(context.Context, gateway.Child) gateway.Reply) gateway.Reply {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	parent := skill("from skillyard import execute_skill, SkillCallError\n" + code)
	parent.Manifest.Dependencies = []manifest.Dependency{{Skill: "child"}}
	return runner.Run(ctx, gateway.Attempt{Program: parent, Input: json.RawMessage(`{}`), Depth: depth, Nested: family{child: child}})
}

func echoChild(_ context.Context, child gateway.Child) gateway.Reply {
	return gateway.Reply{Outcome: gateway.Succeeded, Data: child.Input}
}

func TestParentsThatFillThePoolStillGetTheirChildren(t *testing.T) {
	const parents, calls = 4, "def run(): return execute_skill('child', {}) # %d"
	for name, runner := range map[string]*Runner{
		"shared interpreters": newRunner(t, confined(), Config{MaxInterpreters: 1}),
		"one for each call":   newRunner(t, unconfined(), Config{MaxInterpreters: 1}),
	} {
		t.Run(name, func(t *testing.T) {
			leaf := func(ctx context.Context, _ gateway.Child) gateway.Reply {
				return runner.Run(ctx, gateway.Attempt{Program: skill("def run(): return 'leaf'"), Input: json.RawMessage(`{}`), Depth: 2})
			}
			middle := func(context.Context, gateway.Child) gateway.Reply {
				return runParent(runner, fmt.Sprintf(calls, -1), 1, leaf)
			}
			replies := make([]gateway.Reply, parents)
			var callers sync.WaitGroup
			for i := range replies {
				callers.Go(func() { replies[i] = runParent(runner, fmt.Sprintf(calls, i), 0, middle) })
			}
			callers.Wait()
			for _, reply := range replies {
				requireData(t, `"leaf"`, reply)
			}
		})
	}
}

func TestLentPlacesAdmitOnlySoManyNewChains(t *testing.T) {
	p := newRunner(t, unconfined(), Config{MaxInterpreters: 1}).pool
	for _, digest := range []string{"a", "b"} {
		parent, err := p.acquire(t.Context(), key{digest: digest}, claimant{root: true})
		require.NoError(t, err)
		p.lend(parent)
	}
	require.False(t, p.hasRoom(claimant{root: true}))
	require.True(t, p.hasRoom(claimant{}))
}

func TestASkillAsksForAnother(t *testing.T) {
	runner := newRunner(t, confined(), Config{MaxOutputBytes: 1 << 20})
	requireData(t, `[0,1,2,3,4,5,6,7]`, runParent(runner, `
from concurrent.futures import ThreadPoolExecutor
def run():
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(lambda n: execute_skill('child', {'n': n, 'pad': '字' * 100000})['n'], range(8)))`, 0, echoChild))
	requireFailure(t, "input for another skill is larger than 1 MiB", runParent(runner, "def run(): execute_skill('child', {'a': 'x' * (2 << 20)})", 0, echoChild))
	requireFailure(t, "not JSON serializable", runParent(runner, "def run(): execute_skill('child', {'a': {1}})", 0, echoChild))

	refuse := func(context.Context, gateway.Child) gateway.Reply {
		return gateway.Reply{Outcome: gateway.Refused, Err: fault.Refusal("NO_STOCK", "None left.")}
	}
	requireData(t, `["child","NO_STOCK","None left."]`, runParent(runner, `
def run():
    try: execute_skill('child')
    except SkillCallError as e: return [e.skill, e.code, e.message]`, 0, refuse))
	uncaught := runParent(runner, "def run(): execute_skill('child')", 0, refuse)
	require.Equal(t, gateway.Refused, uncaught.Outcome)
	require.EqualValues(t, "NO_STOCK", uncaught.Err.Code)
	requireFailure(t, "made up", runParent(runner, "def run(): raise SkillCallError('child', 'RATE_LIMITED', 'made up', 1)", 0, refuse))
}
