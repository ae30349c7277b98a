package metering

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
)

const commitTimeout = 10 * time.Second

// resendAfter spaces the further tries of a group whose connection broke. Every step knows its
// call's id, so sending it again is safe even if the first commit went through.
var resendAfter = []time.Duration{0, 100 * time.Millisecond, 500 * time.Millisecond}

// The writer's statements are planned once and always go by index. Left to itself, the planner
// sees a nearly empty holds table and picks a scan that then wades through its dead rows.
// The timeout frees the accounts if this server freezes with them locked.
const sessionSettings = `
	SET plan_cache_mode = force_generic_plan; SET jit = off;
	SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
	SET idle_in_transaction_session_timeout = '5s'`

// writer commits steps in groups: whatever arrived during one commit goes into the next. It has
// a connection of its own, so that slow pages and exports cannot starve calls.
type writer struct {
	db     *db.DB
	config *pgx.ConnConfig
	clock  clock.Clock
	log    *slog.Logger
	conn   *pgx.Conn

	closing sync.RWMutex
	closed  bool
	queue   chan *request
	stopped chan struct{}
}

type request struct {
	step step
	err  error
	done chan struct{}
}

func (r *request) wait() error {
	<-r.done
	return r.err
}

func startWriter(database *db.DB, clk clock.Clock, log *slog.Logger) *writer {
	w := &writer{db: database, config: database.Pool.Config().ConnConfig, clock: clk, log: log, queue: make(chan *request, maxGroupSize), stopped: make(chan struct{})}
	go w.run()
	return w
}

func (w *writer) do(s step) error { return w.submit(s).wait() }

func (w *writer) submit(s step) *request {
	r := &request{step: s, done: make(chan struct{})}
	w.closing.RLock()
	defer w.closing.RUnlock()
	if w.closed {
		r.err = fault.New(fault.Unavailable, "The server is stopping. Try again shortly.")
		close(r.done)
	} else {
		w.queue <- r
	}
	return r
}

func (w *writer) close() {
	w.closing.Lock()
	if !w.closed {
		w.closed = true
		close(w.queue)
	}
	w.closing.Unlock()
	<-w.stopped
}

func (w *writer) run() {
	defer close(w.stopped)
	defer w.disconnect()
	groups := gatherer{queue: w.queue}
	for group := groups.next(); len(group) > 0; group = groups.next() {
		w.write(group)
		for _, r := range group {
			close(r.done)
		}
	}
}

// write leaves each request with its own answer. If the database refuses a group, the halves
// are tried apart until the step at fault stands alone.
func (w *writer) write(group []*request) {
	err := w.try(group)
	for _, pause := range resendAfter {
		// Not after a timeout: its callers have waited long enough.
		if !fault.Is(err, fault.Unavailable) || timedOut(err) {
			break
		}
		time.Sleep(pause)
		err = w.try(group)
	}
	switch {
	case err == nil:
	case len(group) > 1 && !fault.Is(err, fault.Unavailable):
		w.write(group[:len(group)/2])
		w.write(group[len(group)/2:])
	default:
		w.log.Error("could not commit holds and settlements", "calls", len(group), "error", err)
		for _, r := range group {
			r.err = err
		}
	}
}

// try makes one attempt. It fails with UNAVAILABLE if the connection was at fault and not the group.
func (w *writer) try(group []*request) error {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	err := w.connect(ctx)
	if err == nil {
		if err = w.commitWithPartitions(ctx, group); err == nil {
			return nil
		}
		if _, broken := w.conn.Exec(ctx, "ROLLBACK"); broken == nil && !db.IsUnreachable(err) {
			return err
		}
	}
	w.disconnect()
	return db.Away(err)
}

// commitInOpenMonth turns the month first if midnight has passed, so that the first call of a month
// already finds its allowance and its caps.
func (w *writer) commitInOpenMonth(ctx context.Context, group []*request) error {
	if err := commit(ctx, w.conn, w.clock, group); !errors.Is(err, errMonthIsOver) {
		return err
	}
	if _, err := w.conn.Exec(ctx, "ROLLBACK"); err != nil {
		return err
	}
	if err := w.db.Tx(ctx, func(tx db.Tx) error { return ledger.Turn(tx, w.clock) }); err != nil {
		return err
	}
	return commit(ctx, w.conn, w.clock, group)
}

func timedOut(err error) bool { return errors.Is(err, context.DeadlineExceeded) }

func (w *writer) connect(ctx context.Context) error {
	if w.conn != nil {
		return nil
	}
	conn, err := pgx.ConnectConfig(ctx, w.config)
	if err != nil {
		return err
	}
	w.conn = conn
	_, err = conn.Exec(ctx, sessionSettings)
	return err
}

func (w *writer) disconnect() {
	if w.conn != nil {
		_ = w.conn.Close(context.Background())
		w.conn = nil
	}
}
