package ledger

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"skillyard/internal/db"
	"skillyard/internal/money"
)

// Book is the part of the ledger that one transaction has locked. Any number of holds and charges
// are decided on it in memory, so that together they cost one trip to read and one to write.
type Book struct {
	settings Settings
	months   Months
	caps     map[Spender]*openCap
	accounts map[accountKey]*openAccount
	holds    map[uuid.UUID]Hold

	placed   []Hold
	released []uuid.UUID
	charges  []charge
}

type accountKey struct {
	teamID int64
	kind   string
}

type openAccount struct {
	account
	asRead account
}

type charge struct {
	Hold
	from, to int64
	units    int64
	cost     money.Amount
}

// QueueOpen queues the locking of the accounts that some calls touch, and the reading of their holds
// and caps. Of each call it needs the id, the parties and the subscription. The book is ready once
// the batch has been sent inside a transaction.
func QueueOpen(batch *pgx.Batch, calls []Hold) *Book {
	b := &Book{accounts: map[accountKey]*openAccount{}, caps: map[Spender]*openCap{}, holds: make(map[uuid.UUID]Hold, len(calls))}
	teamIDs := make([]int64, 0, 2*len(calls))
	for i := range calls {
		teamIDs = append(teamIDs, calls[i].TeamID, calls[i].ProviderTeamID)
	}
	slices.Sort(teamIDs)
	batch.Queue(`SELECT id, team_id, kind, balance, held, spent, credit_limit FROM accounts
		WHERE team_id = ANY($1) ORDER BY id FOR NO KEY UPDATE`, slices.Compact(teamIDs)).Query(func(rows pgx.Rows) error {
		var a account
		_, err := pgx.ForEachRow(rows, []any{&a.ID, &a.TeamID, &a.Kind, (*int64)(&a.Balance), (*int64)(&a.Held), (*int64)(&a.Spent), (*int64)(&a.CreditLimit)}, func() error {
			b.accounts[accountKey{a.TeamID, a.Kind}] = &openAccount{a, a}
			return nil
		})
		return err
	})
	// Statements of their own, so that they see what the lock's last holder committed.
	batch.Queue(selectState).QueryRow(func(row pgx.Row) (err error) {
		b.settings, b.months, err = scanState(row)
		return err
	})
	queueCaps(batch, calls, b.caps)
	batch.Queue(selectHolds+`WHERE call_id = ANY($1)`, db.Column(calls, func(h *Hold) pgtype.UUID { return db.UUID(h.CallID) })).Query(func(rows pgx.Rows) error {
		holds, err := pgx.CollectRows(rows, scanHold)
		for _, h := range holds {
			b.holds[h.CallID] = h
		}
		return err
	})
	return b
}

// MonthIsOver reports whether Turn must come before anything is decided on a book.
func (b *Book) MonthIsOver(now time.Time) bool { return b.months.over(b.settings, now) }

// Held returns the call's hold, if it has one that is not yet resolved.
func (b *Book) Held(callID uuid.UUID) (Hold, bool) {
	h, ok := b.holds[callID]
	return h, ok
}

// Place reserves money for a call that has no hold, or fails with BUDGET_EXCEEDED and changes nothing.
func (b *Book) Place(h Hold) error {
	payer := b.accounts[accountKey{h.TeamID, budget}]
	if payer == nil || h.Amount < 0 || h.Amount > 0 && b.accounts[accountKey{h.ProviderTeamID, revenue}] == nil {
		return fmt.Errorf("cannot hold %s of team %d for team %d", h.Amount, h.TeamID, h.ProviderTeamID)
	}
	if h.Amount > payer.available() {
		return b.budgetExceeded(payer.account, h.Amount)
	}
	caps := b.capsOn(h)
	for _, c := range caps {
		if h.Amount > max(c.Amount-c.Spent-c.Held, 0) {
			return b.capExceeded(c.Cap, h.Amount)
		}
	}
	for _, c := range caps {
		c.Held += h.Amount
	}
	payer.Held += h.Amount
	b.holds[h.CallID] = h
	b.placed = append(b.placed, h)
	return nil
}

func (b *Book) capsOn(h Hold) (caps []*openCap) {
	for _, spender := range spendersOf(h.AgentID, h.SubscriptionID) {
		if c := b.caps[spender]; c != nil {
			caps = append(caps, c)
		}
	}
	return caps
}

// Resolve ends a hold that Held returned. It charges cost, but never more than was held, frees
// the rest, and returns what it charged.
func (b *Book) Resolve(h Hold, units int64, cost money.Amount) money.Amount {
	delete(b.holds, h.CallID)
	b.released = append(b.released, h.CallID)
	payer := b.accounts[accountKey{h.TeamID, budget}]
	payer.Held -= h.Amount
	cost = max(min(cost, h.Amount), 0)
	for _, c := range b.capsOn(h) {
		c.Held -= h.Amount
		c.Spent += cost
	}
	if cost == 0 {
		return 0
	}
	payee := b.accounts[accountKey{h.ProviderTeamID, revenue}]
	payer.Balance -= cost
	payer.Spent += cost
	payee.Balance += cost
	b.charges = append(b.charges, charge{Hold: h, from: payer.ID, to: payee.ID, units: units, cost: cost})
	return cost
}

// QueueWrites queues all that was decided. now dates the entries, and so must have been read
// from the clock after the book was opened.
func (b *Book) QueueWrites(batch *pgx.Batch, now time.Time) {
	queueHolds(batch, b.placed)
	if len(b.released) > 0 {
		batch.Queue(`DELETE FROM holds WHERE call_id = ANY($1)`, db.UUIDs(b.released))
	}
	queueCharges(batch, b.charges, now, b.months.Open, b.settings.Day(now))
	queueCapTotals(batch, b.caps)
	var changed []account
	for _, a := range b.accounts {
		if a.account != a.asRead {
			changed = append(changed, a.account)
		}
	}
	queueTotals(batch, changed)
}
