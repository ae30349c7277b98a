package metering

import (
	"skillyard/internal/async"
	"skillyard/internal/calls"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
)

// Park is Hold for a call that is answered "pending". The same commit opens the call, and keeps
// that answer for its key to replay.
func (m *Meter) Park(hold *gateway.Hold, opening *async.Opening, pending *gateway.Result) error {
	sealed, err := calls.Seal(m.keys, hold.TeamID, hold.CallID, pending)
	if err != nil {
		return err
	}
	return m.writer.do(&parking{
		holding: newHolding(hold), opening: opening,
		pending: calls.Kept{CallID: hold.CallID, TeamID: hold.TeamID, Sealed: sealed, ExpiresAt: hold.Deadline},
	})
}

type parking struct {
	*holding
	opening *async.Opening
	pending calls.Kept
}

func (s *parking) size() int { return len(s.opening.Sealed) }

func (s *parking) apply(tx *transaction) error {
	if _, resent := tx.book.Held(s.hold.CallID); resent {
		return nil
	}
	if err := s.holding.apply(tx); err != nil {
		return err
	}
	if s.claim != nil {
		tx.claims[len(tx.claims)-1].ExpiresAt = s.pending.ExpiresAt
	}
	async.QueueOpening(tx.writes, s.opening)
	tx.results = append(tx.results, s.pending)
	return nil
}

// closeParked keeps the result, whatever it is, and counts its 24 hours and its key's from now.
func (s *settling) closeParked(tx *transaction) {
	until := tx.now.Add(calls.KeyLifetime)
	if s.charged != s.record.Cost {
		s.sealed = s.seal(s.charged)
	}
	calls.QueueReplacement(tx.writes, calls.Kept{CallID: s.record.ID, Sealed: s.sealed, ExpiresAt: until})
	var code string
	if s.Result.Err != nil {
		code = text.Clip(string(s.Result.Err.Code), maxLabel)
	}
	async.QueueEnding(tx.writes, s.record.ID, s.record.Outcome, code)
	if s.keyed() && s.Result.Outcome.Replayable() {
		calls.QueueKeyExpiry(tx.writes, calls.NewKey(s.TeamID, s.Hold.Key.Value), s.record.ID, until)
	} else if s.keyed() {
		s.freeKey(tx)
	}
}
