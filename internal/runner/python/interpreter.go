package python

import (
	"context"
	"errors"
	"fmt"
	"time"

	"skillyard/internal/gateway"
	"skillyard/internal/runner/python/wheels"
)

// driftPause spaces out the costly second looks at packages that have drifted.
const driftPause = 10 * time.Second

// interpreter is one skill's unpacked bundle and its fork server, which is started on demand and
// again whenever it has stopped.
type interpreter struct {
	launcher *launcher
	store    *wheels.Store
	// turn is a lock that a call can stop waiting for. It guards the fields below.
	turn   chan struct{}
	bundle string
	server *forkServer
	closed bool
	// packages is held while it is being installed too, so that the work outlasts a call's deadline.
	packages  *wheels.Lease
	driftSeen time.Time
}

func newInterpreter(launcher *launcher, store *wheels.Store) *interpreter {
	return &interpreter{launcher: launcher, store: store, turn: make(chan struct{}, 1)}
}

// connect has the fork server begin a call.
func (i *interpreter) connect(ctx context.Context, program *gateway.Program, folders []gateway.Folder) (*line, *forkServer, error) {
	select {
	case i.turn <- struct{}{}:
		defer func() { <-i.turn }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if err := i.warm(ctx, program, folders); err != nil {
		return nil, nil, err
	}
	line, err := i.server.take(ctx)
	if err == nil && i.launcher.shares() {
		i.server.forkSpare(ctx)
	}
	return line, i.server, err
}

func (i *interpreter) warm(ctx context.Context, program *gateway.Program, folders []gateway.Folder) (err error) {
	if i.closed {
		return errClosed
	}
	if i.bundle == "" {
		files, err := program.Files(ctx)
		if err != nil {
			return fmt.Errorf("fetching the bundle: %w", err)
		}
		if i.bundle, err = i.launcher.unpack(files); err != nil {
			return fmt.Errorf("unpacking the bundle: %w", err)
		}
	}
	if i.server == nil || i.server.stopped.Load() {
		var packagesDir string
		if packagesDir, err = i.loadPackages(ctx, program); err == nil {
			i.server, err = i.launcher.start(i.bundle, packagesDir, program.Manifest, folders)
		}
	}
	return err
}

func (i *interpreter) loadPackages(ctx context.Context, program *gateway.Program) (string, error) {
	if len(program.Manifest.Packages) == 0 {
		return "", nil
	}
	if !i.driftSeen.IsZero() && time.Since(i.driftSeen) > driftPause {
		i.releasePackages()
	}
	if i.packages == nil {
		i.packages = i.store.Lease(program.Manifest.Packages, program.Files)
	}
	dir, err := i.packages.Wait(ctx)
	_, drifted := errors.AsType[*wheels.Drift](err)
	switch {
	case drifted && i.driftSeen.IsZero():
		i.driftSeen = time.Now()
	case !drifted && err != nil && ctx.Err() == nil:
		i.releasePackages()
	}
	return dir, err
}

func (i *interpreter) releasePackages() {
	if i.packages != nil {
		i.packages.Release()
	}
	i.packages, i.driftSeen = nil, time.Time{}
}

func (i *interpreter) close() {
	i.turn <- struct{}{}
	defer func() { <-i.turn }()
	i.closed = true
	if i.server != nil {
		i.server.stop()
	}
	i.releasePackages()
	if i.bundle != "" {
		i.launcher.remove(i.bundle)
	}
}
