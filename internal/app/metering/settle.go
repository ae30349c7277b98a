package metering

import (
	"slices"

	"skillyard/internal/calls"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/vault"
)

// settling charges a call, frees the rest of its hold, records it, and keeps its result or frees its key.
type settling struct {
	*gateway.Settlement
	keys   *vault.Keyring
	record calls.Record
	// sealed is the result as it is if the whole cost is charged.
	sealed  []byte
	charged money.Amount
}

// newSettling does the encoding and encrypting on the caller's goroutine, to spare the one writer.
func newSettling(settlement *gateway.Settlement, keys *vault.Keyring) *settling {
	s := &settling{Settlement: settlement, keys: keys, record: newRecord(settlement)}
	if s.Turn != 0 || s.keyed() && s.Result.Outcome.Replayable() {
		s.sealed = s.seal(s.record.Cost)
	}
	return s
}

func (s *settling) keyed() bool { return s.Hold != nil && s.Hold.Key != nil }

// seal returns nil for data that is not JSON, which the gateway rules out. The money would
// still settle, and the key would replay an unknown outcome.
func (s *settling) seal(cost money.Amount) []byte {
	result := *s.Result
	result.Cost = cost
	sealed, _ := calls.Seal(s.keys, s.TeamID, result.CallID, result)
	return sealed
}

func (s *settling) size() int { return len(s.sealed) }

func (s *settling) needs() needs {
	n := needs{call: ledger.Hold{CallID: s.record.ID, Parties: ledger.Parties(s.Parties)}, held: s.Hold != nil, parked: s.Turn != 0}
	if n.held {
		n.call.SubscriptionID = s.Hold.SubscriptionID
	}
	return n
}

func (s *settling) apply(tx *transaction) error {
	record := s.record
	if s.Turn != 0 && tx.turns[record.ID] != s.Turn {
		return gateway.ErrOvertaken
	}
	prior, recorded := tx.priors[record.ID]
	if recorded && !prior.Abandoned {
		s.charged = prior.Cost
		return nil
	}
	if recorded {
		tx.withdrawn = append(tx.withdrawn, record.ID)
		tx.records = slices.DeleteFunc(tx.records, func(r calls.Record) bool { return r.ID == record.ID })
	}
	hold, held := tx.book.Held(record.ID)
	if !held || hold.Expired(tx.now) {
		record.Cost = 0
	}
	if held {
		record.Cost = tx.book.Resolve(hold, record.Units, record.Cost)
	}
	s.charged = record.Cost
	tx.records = append(tx.records, record)
	tx.priors[record.ID] = calls.Prior{Cost: record.Cost}

	switch {
	case s.Turn != 0:
		s.closeParked(tx)
	case s.sealed != nil:
		s.keepResult(tx)
	case s.keyed() && !s.Result.Outcome.Replayable():
		s.freeKey(tx)
	}
	return nil
}

func (s *settling) freeKey(tx *transaction) {
	key := calls.NewKey(s.TeamID, s.Hold.Key.Value)
	calls.QueueRelease(tx.writes, key, s.record.ID)
	if tx.taken[key] == s.record.ID {
		delete(tx.taken, key)
	}
}

func (s *settling) keepResult(tx *transaction) {
	kept := calls.Kept{CallID: s.record.ID, TeamID: s.TeamID, Sealed: s.sealed, ExpiresAt: s.Hold.StartedAt.Add(calls.KeyLifetime)}
	if s.charged != s.record.Cost {
		kept.Sealed = s.seal(s.charged)
	}
	tx.results = append(tx.results, kept)
}
