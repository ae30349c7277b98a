// Package python runs Python skills. Each skill has a warm interpreter in the sandbox, which forks
// for every call; harness/ holds the Python side.
package python

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/runner/python/wheels"
	"skillyard/internal/sandbox"
)

// Packages says where Python packages come from and where they are kept.
type Packages = wheels.Config

// Config bounds the runner. A zero value takes its default.
type Config struct {
	// MaxOutputBytes caps a result's JSON. The default is 16 MiB.
	MaxOutputBytes int64
	// MaxInterpreters caps the warm interpreters that serve live calls, apart from those that wait for
	// another skill. The default is 32.
	MaxInterpreters int
	// IdleTimeout is how long an unused interpreter is kept. The default is five minutes.
	IdleTimeout time.Duration
	Packages    Packages
	// Guard is the operator's limit on what skills reach. The default allows only public addresses.
	Guard *egress.Guard
	// OnDrift is told, once for each version, that its packages no longer match their record.
	OnDrift func(ctx context.Context, program *gateway.Program, reason string)
}

// Runner is the gateway.Runner for Python skills.
type Runner struct {
	sandbox   *sandbox.Sandbox
	maxOutput int64
	launcher  *launcher
	pool      *pool
	store     *wheels.Store
	drifts    drifts
	guard     *egress.Guard
	lookUp    egress.LookUp
	testTime  time.Duration
	closeOnce sync.Once
}

var _ gateway.Runner = (*Runner)(nil)

// New makes a runner. It starts nothing until the first call.
func New(sb *sandbox.Sandbox, config Config) *Runner {
	launcher := &launcher{sandbox: sb}
	store := wheels.NewStore(sb, config.Packages, launcher.open)
	return &Runner{
		store:     store,
		drifts:    drifts{tell: config.OnDrift, log: sb.Log()},
		guard:     cmp.Or(config.Guard, &egress.Guard{}),
		lookUp:    net.DefaultResolver.LookupNetIP,
		testTime:  time.Minute,
		sandbox:   sb,
		maxOutput: cmp.Or(config.MaxOutputBytes, 16<<20),
		launcher:  launcher,
		pool:      newPool(launcher, store, cmp.Or(config.MaxInterpreters, 32), cmp.Or(config.IdleTimeout, 5*time.Minute)),
	}
}

// Run makes one attempt, in a process of its own. A trial never displaces the interpreters of live calls.
func (r *Runner) Run(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	reply := r.run(ctx, attempt, task{})
	r.drifts.notice(ctx, attempt.Program, reply)
	return reply
}

func (r *Runner) run(ctx context.Context, attempt gateway.Attempt, task task) gateway.Reply {
	if err := r.sandbox.Err(); err != nil {
		return gateway.Reply{Outcome: gateway.NotSent, Err: fault.From(err)}
	}
	if name := unfitVariable(attempt.Environment); name != "" {
		return failed("The value of %s holds a NUL character, which no environment variable can.", name)
	}
	granted, refusal := findGrants(attempt.Environment)
	if refusal != nil {
		return gateway.Reply{Outcome: gateway.NotSent, Err: refusal}
	}
	interpreter, err := r.pool.acquire(ctx, keyOf(attempt.Program, granted), claimantOf(attempt))
	if err != nil {
		return notSent(ctx, err)
	}
	defer r.pool.release(interpreter)

	reply, err := r.runIn(ctx, interpreter, attempt, task, granted.folders)
	// The spare process, and then the interpreter, may turn out to have died since the last call.
	// The skill has seen nothing yet.
	for retries := 2; retries > 0 && errors.Is(err, errNotBegun) && ctx.Err() == nil; retries-- {
		reply, err = r.runIn(ctx, interpreter, attempt, task, granted.folders)
	}
	if drift, ok := errors.AsType[*wheels.Drift](err); ok {
		return drifted(drift)
	}
	if err != nil {
		if ctx.Err() == nil {
			r.sandbox.Log().Error("cannot start a Python skill", "skill", attempt.Program.Manifest.Name, "error", err)
		}
		return notSent(ctx, err)
	}
	return reply
}

// runIn returns an error only if the skill never got its input.
func (r *Runner) runIn(ctx context.Context, interpreter *interpreter, attempt gateway.Attempt, task task, folders []gateway.Folder) (gateway.Reply, error) {
	scratch, removeScratch, err := r.launcher.scratch()
	if err != nil {
		return gateway.Reply{}, err
	}
	defer removeScratch()
	setup := newSetup(attempt, timeoutMS(ctx, attempt), task, scratch, !r.sandbox.Off())
	if len(folders) > 0 {
		root := foldersRoot
		if r.sandbox.Off() {
			if root, err = linkFolders(scratch, folders); err != nil {
				return gateway.Reply{}, err
			}
		}
		setup.Variables["AGENT_SKILL_FOLDERS"] = root
	}

	line, server, err := interpreter.connect(ctx, attempt.Program, folders)
	if err != nil {
		return gateway.Reply{}, err
	}
	if task.limit > 0 { // It starts only now, so that waiting for an interpreter or for packages does not count.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, task.limit+taskLeeway)
		defer cancel()
	}
	call := call{line: line, setup: setup, maxOutput: r.maxOutput, confined: !r.sandbox.Off(), network: r.newNetwork(server, attempt, task)}
	call.children = children{manifest: attempt.Program.Manifest, nested: attempt.Nested, lend: func() func() { return r.pool.lend(interpreter) }}
	reply, err := call.run(ctx, attempt.Input)
	if !r.launcher.shares() || call.orphaned && server.hungUp(ctx) {
		server.stop()
	}
	return reply, err
}

// Close stops every interpreter, with any calls in them, and removes the runner's files.
func (r *Runner) Close() {
	r.closeOnce.Do(func() {
		r.store.Stop()
		r.pool.close()
		r.store.Wait()
		r.launcher.close()
	})
}

func notSent(ctx context.Context, cause error) gateway.Reply {
	err := fault.New(fault.Unavailable, "The skill could not be started. The server's log has the details.")
	switch {
	case ctx.Err() != nil:
		err = fault.New(fault.Timeout, "The call ran out of time before the skill could start.")
	case errors.Is(cause, sandbox.ErrClosedPath):
		err = fault.New(fault.Unavailable, "A folder granted to the skill lies inside one that other users may not enter. An administrator can open the way, or move it.")
	case errors.Is(cause, errClosed), errors.Is(cause, context.Canceled):
		err = fault.New(fault.Unavailable, "The server is stopping.")
	}
	return gateway.Reply{Outcome: gateway.NotSent, Err: err.Because(cause)}
}
