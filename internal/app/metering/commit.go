package metering

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"skillyard/internal/async"
	"skillyard/internal/calls"
	"skillyard/internal/clock"
	"skillyard/internal/ledger"
)

var errMonthIsOver = errors.New("the open month is over")

// step is one hold, settlement or expiry.
type step interface {
	// needs says what must be locked and read for the step.
	needs() needs
	// apply decides the step. An error is the step's own answer, and means that it changed nothing.
	// It runs again, on a fresh transaction, if the group is sent again.
	apply(*transaction) error
	// size is roughly how many bytes the step writes.
	size() int
}

type needs struct {
	// call names the call, its parties and its subscription.
	call ledger.Hold
	// key is to be claimed.
	key *calls.Key
	// held means that the call should have a hold; if it has none, its record says why.
	held bool
	// parked means that the call's latest turn is to be read.
	parked bool
}

// transaction is what a group of steps reads under the accounts' lock, and what it will write.
// A team's lock guards its keys and its calls' records as well as its money.
type transaction struct {
	now    time.Time
	book   *ledger.Book
	taken  map[calls.Key]uuid.UUID
	priors map[uuid.UUID]calls.Prior
	turns  map[uuid.UUID]int64

	writes    *pgx.Batch
	claims    []calls.Claim
	withdrawn []uuid.UUID
	records   []calls.Record
	results   []calls.Kept
}

// commit takes two round trips, however large the group: one to lock and read, one to write.
func commit(ctx context.Context, conn *pgx.Conn, clk clock.Clock, group []*request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	tx, err := begin(ctx, conn, clk, group)
	if err != nil {
		return err
	}
	for _, r := range group {
		r.err = r.step.apply(tx)
	}
	tx.book.QueueWrites(tx.writes, tx.now)
	calls.QueueClaims(tx.writes, tx.claims)
	calls.QueueWithdrawals(tx.writes, tx.withdrawn)
	calls.QueueRecords(tx.writes, tx.records)
	calls.QueueResults(tx.writes, tx.results)
	tx.writes.Queue("COMMIT")
	return conn.SendBatch(ctx, tx.writes).Close()
}

func begin(ctx context.Context, conn *pgx.Conn, clk clock.Clock, group []*request) (*transaction, error) {
	named := make([]ledger.Hold, 0, len(group))
	var keys []calls.Key
	var held, parked []uuid.UUID
	for _, r := range group {
		n := r.step.needs()
		named = append(named, n.call)
		if n.key != nil {
			keys = append(keys, *n.key)
		}
		if n.parked {
			parked = append(parked, n.call.CallID)
		}
		if n.held {
			held = append(held, n.call.CallID)
		}
	}

	tx := &transaction{taken: map[calls.Key]uuid.UUID{}, priors: map[uuid.UUID]calls.Prior{}, writes: &pgx.Batch{}}
	tx.records = make([]calls.Record, 0, len(held))
	reads := &pgx.Batch{}
	reads.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	tx.book = ledger.QueueOpen(reads, named)
	calls.QueueTaken(reads, keys, clk.Now(), tx.taken)
	if len(parked) > 0 {
		tx.turns = map[uuid.UUID]int64{}
		async.QueueTurns(reads, parked, tx.turns)
	}
	if err := conn.SendBatch(ctx, reads).Close(); err != nil {
		return nil, err
	}
	// Read under the lock, because it chooses the month of the entries.
	if tx.now = clk.Now(); tx.book.MonthIsOver(tx.now) {
		return nil, errMonthIsOver
	}

	gone := slices.DeleteFunc(held, func(id uuid.UUID) bool {
		_, ok := tx.book.Held(id)
		return ok
	})
	if len(gone) == 0 {
		return tx, nil
	}
	reads = &pgx.Batch{}
	calls.QueuePriors(reads, gone, tx.priors)
	return tx, conn.SendBatch(ctx, reads).Close()
}
