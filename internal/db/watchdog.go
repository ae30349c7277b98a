package db

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// The change feed pings twice a second, so a living database is never silent for three. The silence is
// counted in ticks and not by the clock, so that a pause of this process is not blamed on the database.
const (
	watchdogTick = 200 * time.Millisecond
	silentTicks  = 15
)

var errSilent = errors.New("the database has gone silent")

// watchdog turns a database that hangs into one that refuses. Once no connection has brought a byte for
// a while, it closes them all and refuses new ones, until the change feed hears from the database again.
// So no query needs a time limit of its own, and a slow one is never cut.
type watchdog struct {
	heard, away atomic.Bool
	open        sync.Map // keyed by *watchedConn
}

func (w *watchdog) run(ctx context.Context) {
	ticker := time.NewTicker(watchdogTick)
	defer ticker.Stop()
	for silent := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if silent++; w.heard.Swap(false) {
			silent = 0
		}
		w.away.Store(silent >= silentTicks)
		if silent == silentTicks {
			for conn := range w.open.Range {
				_ = conn.(*watchedConn).Close()
			}
		}
	}
}

// watch dials connections that count as signs of life.
func (w *watchdog) watch(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		watched := &watchedConn{conn, w}
		w.open.Store(watched, nil)
		return watched, nil
	}
}

// unlessAway fails at once while the database is silent.
func (w *watchdog) unlessAway(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if w.away.Load() {
			return nil, errSilent
		}
		return dial(ctx, network, address)
	}
}

type watchedConn struct {
	net.Conn
	watchdog *watchdog
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 && !c.watchdog.heard.Load() {
		c.watchdog.heard.Store(true)
	}
	return n, err
}

func (c *watchedConn) Close() error {
	c.watchdog.open.Delete(c)
	return c.Conn.Close()
}
