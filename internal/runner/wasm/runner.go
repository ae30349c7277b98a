// Package wasm runs WASI modules on wazero, inside this process. A module is compiled once, and each
// call gets a fresh instance of it. docs/webassembly.md has what a module sees and how it answers.
package wasm

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"golang.org/x/sync/singleflight"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/lru"
)

const (
	// keptBytes bounds the files of the modules that stay compiled. Their machine code is several times larger.
	keptBytes      = 128 << 20
	compiledAtOnce = 2
)

// Config bounds the runner.
type Config struct {
	// MaxOutputBytes caps a result. The default is 16 MiB.
	MaxOutputBytes int64
	// CodeFolder, if set, keeps machine code between starts, in a folder named by each bundle's digest.
	CodeFolder string
}

// Runner is the gateway.Runner for WebAssembly skills.
type Runner struct {
	config    Config
	modules   *lru.Cache[string, *module]
	loading   singleflight.Group
	compiling chan struct{}
}

var (
	_ gateway.Runner = (*Runner)(nil)
	_ gateway.Warmer = (*Runner)(nil)
)

// New makes a runner. It holds nothing that needs closing: the collector frees a module's code.
func New(config Config) *Runner {
	config.MaxOutputBytes = cmp.Or(config.MaxOutputBytes, 16<<20)
	return &Runner{
		config:    config,
		modules:   lru.Weighed(keptBytes, func(_ string, m *module) int { return min(m.size, keptBytes) }),
		compiling: make(chan struct{}, compiledAtOnce),
	}
}

// Warm compiles a skill's module, unless that is done. The error is an *Unfit if the module is at fault.
func (r *Runner) Warm(ctx context.Context, program *gateway.Program) error {
	_, err := r.fitting(ctx, program)
	return err
}

// Run makes one attempt.
func (r *Runner) Run(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	m, err := r.fitting(ctx, attempt.Program)
	if unfit, ok := errors.AsType[*Unfit](err); ok {
		return failed("%s", unfit.Error())
	} else if ctx.Err() != nil {
		return gateway.Reply{Outcome: gateway.NotSent, Err: fault.New(fault.Timeout, "The call ran out of time before the skill could start.")}
	} else if err != nil {
		return notStarted(err)
	}
	return m.call(ctx, attempt, r.config.MaxOutputBytes)
}

// DropIdle forgets the modules that have had no use for so long, and reports whether there were any.
func (r *Runner) DropIdle(idle time.Duration) (dropped bool) {
	r.modules.RemoveAll(func(_ string, m *module) bool {
		stale := time.Since(*m.used.Load()) >= idle
		dropped = dropped || stale
		return stale
	})
	return dropped
}

// fitting checks the memory on each use, since an owner can override memory_mb with no release.
func (r *Runner) fitting(ctx context.Context, program *gateway.Program) (*module, error) {
	m, err := r.load(ctx, program)
	if err != nil {
		return nil, err
	}
	m.used.Store(new(time.Now()))
	if m.unfit != nil {
		return nil, m.unfit
	}
	if limit := program.Manifest.Limits.MemoryMB; m.startBytes > uint64(limit)<<20 {
		return nil, unfit("Raise memory_mb, or link the module with less memory.", "The module starts with %d MB of memory, and memory_mb is %d.", (m.startBytes+1<<20-1)>>20, limit)
	}
	return m, nil
}

// load goes on compiling after its caller has left, so that the next one need not start again.
func (r *Runner) load(ctx context.Context, program *gateway.Program) (*module, error) {
	key := program.Digest + "/" + program.Manifest.Module
	if m, ok := r.modules.Get(key); ok {
		return m, nil
	}
	loaded := r.loading.DoChan(key, func() (any, error) {
		if m, ok := r.modules.Get(key); ok {
			return m, nil
		}
		r.compiling <- struct{}{}
		defer func() { <-r.compiling }()
		ctx := context.WithoutCancel(ctx)
		files, err := program.Files(ctx)
		if err != nil {
			return nil, err
		}
		var folder string
		if r.config.CodeFolder != "" {
			folder = filepath.Join(r.config.CodeFolder, program.Digest)
		}
		m, err := compile(ctx, files[program.Manifest.Module], folder)
		if err == nil {
			m.used.Store(new(time.Now()))
			r.modules.Set(key, m)
		}
		return m, err
	})
	select {
	case result := <-loaded:
		m, _ := result.Val.(*module)
		return m, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func failed(format string, args ...any) gateway.Reply {
	return gateway.Reply{Outcome: gateway.Failed, Err: fault.New(fault.SkillFailed, format, args...)}
}

func notStarted(cause error) gateway.Reply {
	return gateway.Reply{Outcome: gateway.NotSent, Err: fault.New(fault.Unavailable, "The skill's module could not be loaded. Try again shortly.").Because(cause)}
}
