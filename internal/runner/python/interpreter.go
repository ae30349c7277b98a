package python

import (
	"context"
	"fmt"

	"skillyard/internal/gateway"
)

// interpreter is one skill's unpacked bundle and its fork server, which is started on demand and
// again whenever it has stopped.
type interpreter struct {
	launcher *launcher
	// turn is a lock that a call can stop waiting for. It guards the fields below.
	turn   chan struct{}
	bundle string
	server *forkServer
	closed bool
}

func newInterpreter(launcher *launcher) *interpreter {
	return &interpreter{launcher: launcher, turn: make(chan struct{}, 1)}
}

// connect has the fork server begin a call.
func (i *interpreter) connect(ctx context.Context, program *gateway.Program) (*line, *forkServer, error) {
	select {
	case i.turn <- struct{}{}:
		defer func() { <-i.turn }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if err := i.warm(ctx, program); err != nil {
		return nil, nil, err
	}
	line, err := i.server.take(ctx)
	if err == nil && i.launcher.shares() {
		i.server.forkSpare(ctx)
	}
	return line, i.server, err
}

func (i *interpreter) warm(ctx context.Context, program *gateway.Program) (err error) {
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
		i.server, err = i.launcher.start(i.bundle, program.Manifest)
	}
	return err
}

func (i *interpreter) close() {
	i.turn <- struct{}{}
	defer func() { <-i.turn }()
	i.closed = true
	if i.server != nil {
		i.server.stop()
	}
	if i.bundle != "" {
		i.launcher.remove(i.bundle)
	}
}
