// Package metering is the gateway's Meter. It joins the ledger to the record of calls, and lets all
// the holds and settlements that are waiting share one commit.
package metering

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/internal/vault"
)

// Meter implements gateway.Meter. Any number of them may share a database.
type Meter struct {
	db     *db.DB
	clock  clock.Clock
	keys   *vault.Keyring
	log    *slog.Logger
	writer *writer
}

var _ gateway.Meter = (*Meter)(nil)

// New starts a meter. Close it before the database.
func New(database *db.DB, clk clock.Clock, keys *vault.Keyring, log *slog.Logger) *Meter {
	return &Meter{
		db: database, clock: clk, keys: keys, log: log,
		writer: startWriter(database, clk, log),
	}
}

// Close commits what is waiting, and refuses anything later.
func (m *Meter) Close() { m.writer.close() }

// Hold implements gateway.Meter. Once begun it waits for the commit even if ctx ends, so that
// the gateway always learns of a hold that it has to settle.
func (m *Meter) Hold(ctx context.Context, hold *gateway.Hold) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return m.writer.do(newHolding(hold))
}

// Settle implements gateway.Meter. It goes ahead even if the caller has hung up.
func (m *Meter) Settle(_ context.Context, settlement *gateway.Settlement) error {
	s := newSettling(settlement, m.keys)
	err := m.writer.do(s)
	// Work has been done and money is held, so it is worth outlasting a restart of the database.
	for giveUp := time.Now().Add(settlePatience); settlement.Hold != nil && db.IsUnreachable(err) && time.Now().Before(giveUp); {
		err = m.writer.do(s)
	}
	if err != nil {
		return err
	}
	settlement.Result.Cost = s.charged
	return nil
}

// Sweep frees the holds that have expired, and records their calls as unknown outcomes.
// Replicas may sweep at the same time.
func (m *Meter) Sweep(ctx context.Context) error {
	expired, err := ledger.ExpiredHolds(ctx, m.db, m.clock.Now())
	if err != nil || len(expired) == 0 {
		return err
	}
	m.log.Warn("freeing the holds of calls that never reported back", "calls", len(expired))
	waiting := make([]*request, len(expired))
	for i, hold := range expired {
		waiting[i] = m.writer.submit(abandoning{hold})
	}
	for _, r := range waiting {
		err = errors.Join(err, r.wait())
	}
	return err
}

// DeleteExpired drops the idempotency keys and kept results whose 24 hours are up.
func (m *Meter) DeleteExpired(ctx context.Context) error {
	return calls.DeleteExpired(m.db.Read(ctx), m.clock.Now())
}

// settlePatience is well inside the minute by which a hold outlasts its call.
const settlePatience = 10 * time.Second
