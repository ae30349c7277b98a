package metering

import (
	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
)

// abandoning frees an expired hold and records its call as unknown. The call's key stays claimed
// with no result, which Replay reads as that same unknown outcome.
type abandoning struct{ hold ledger.Hold }

func neverReported() *fault.Error {
	return fault.New(fault.Timeout, "The server that ran this call did not report back, so the skill may or may not "+
		"have done its work. To run it again, use a new idempotency key.")
}

func (s abandoning) size() int { return 0 }

func (s abandoning) needs() needs {
	return needs{call: s.hold}
}

func (s abandoning) apply(tx *transaction) error {
	hold, held := tx.book.Held(s.hold.CallID)
	if !held {
		return nil
	}
	tx.book.Resolve(hold, 0, 0)
	tx.priors[hold.CallID] = calls.Prior{Abandoned: true}
	tx.records = append(tx.records, calls.Record{
		ID: hold.CallID, Parties: calls.Parties(hold.Parties), Outcome: string(gateway.Unknown), Abandoned: true,
		StartedAt: hold.StartedAt, Duration: hold.ExpiresAt.Sub(hold.StartedAt) - ledger.HoldGrace,
		Error: errorJSON(neverReported()),
	})
	return nil
}
