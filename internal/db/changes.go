package db

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	changeChannel = "skillyard_changes"
	// A silent connection is pinged this often, and a lost one dialled again.
	feedPatience = 500 * time.Millisecond
)

// Change is Tx for a write that any replica's caches may depend on. This replica sees the
// change as soon as Change returns, and the others when PostgreSQL's notification arrives.
func (d *DB) Change(ctx context.Context, fn func(Tx) error) error {
	// Also after an error: a commit whose reply was lost may have happened.
	defer d.changes.generation.Add(1)
	return d.Tx(ctx, func(tx Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		return tx.Exec("NOTIFY " + changeChannel).Error
	})
}

// Generation is a number that moves whenever what was read earlier may be out of date.
func (d *DB) Generation() uint64 { return d.changes.generation.Load() }

type changeFeed struct {
	generation atomic.Uint64
	deaf       atomic.Bool
}

func (f *changeFeed) run(ctx context.Context, config *pgx.ConnConfig) {
	for ctx.Err() == nil {
		_ = f.listen(ctx, config)
		// While deaf, assume that something changed.
		f.deaf.Store(true)
		f.generation.Add(1)
		select {
		case <-ctx.Done():
		case <-time.After(feedPatience):
		}
	}
}

func (f *changeFeed) listen(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	if _, err := conn.Exec(ctx, "LISTEN "+changeChannel); err != nil {
		return err
	}
	f.deaf.Store(false)
	for {
		f.generation.Add(1)
		if err := nextNotification(ctx, conn); err != nil {
			return err
		}
	}
}

func nextNotification(ctx context.Context, conn *pgx.Conn) error {
	for {
		wait, cancel := context.WithTimeout(ctx, feedPatience)
		_, err := conn.WaitForNotification(wait)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		ping, cancel := context.WithTimeout(ctx, connectTimeout)
		err = conn.Ping(ping)
		cancel()
		if err != nil {
			return err
		}
	}
}
