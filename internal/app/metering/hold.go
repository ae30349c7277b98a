package metering

import (
	"github.com/google/uuid"

	"skillyard/internal/calls"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
)

// holding reserves a call's money and claims its key: both or neither.
type holding struct {
	hold  ledger.Hold
	claim *calls.Claim
}

func newHolding(h *gateway.Hold) *holding {
	s := &holding{hold: ledger.Hold{
		CallID: h.CallID, Parties: ledger.Parties(h.Parties), SubscriptionID: h.SubscriptionID, Amount: h.Amount,
		StartedAt: h.StartedAt, ExpiresAt: h.Deadline.Add(ledger.HoldGrace),
	}}
	if h.Key != nil {
		s.claim = &calls.Claim{
			Key: calls.NewKey(h.TeamID, h.Key.Value), Fingerprint: h.Key.Fingerprint[:],
			CallID: h.CallID, VersionID: h.VersionID, StartedAt: h.StartedAt, Deadline: h.Deadline,
		}
	}
	return s
}

func (s *holding) size() int { return 0 }

func (s *holding) needs() needs {
	n := needs{call: s.hold}
	if s.claim != nil {
		n.key = &s.claim.Key
	}
	return n
}

func (s *holding) apply(tx *transaction) error {
	if _, resent := tx.book.Held(s.hold.CallID); resent {
		return nil
	}
	if s.claim != nil && tx.taken[s.claim.Key] != uuid.Nil {
		return gateway.ErrKeyTaken
	}
	if err := tx.book.Place(s.hold); err != nil {
		return err
	}
	if s.claim != nil {
		tx.taken[s.claim.Key] = s.hold.CallID
		tx.claims = append(tx.claims, *s.claim)
	}
	return nil
}
