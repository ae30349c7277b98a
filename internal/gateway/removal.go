package gateway

import (
	"skillyard/internal/calls"
	"skillyard/internal/fault"
)

// Removal is why a trace holds no payloads. The values are stored.
type Removal string

// The reasons.
const (
	HashesOnly Removal = "restricted"
	Expired    Removal = "expired"
	Erased     Removal = "erased"
)

// Words stands in for what was removed.
func (r Removal) Words() string {
	switch r {
	case Expired:
		return "This was removed when its retention ended."
	case Erased:
		return "This was erased with its end user's payloads."
	}
	return "This is not kept, because the data may be restricted."
}

// DropPayloads leaves nothing that could quote the call's data, and names the end user by their hash.
// An erasure takes the payloads' hashes too, since a short payload can be guessed from its hash.
func (t *Trace) DropPayloads(why Removal, endUser calls.EndUser) {
	t.Removed, t.Task, t.Log, t.Input.Preview, t.Output.Preview = why, "", "", "", ""
	if t.EndUser != "" {
		t.EndUser = "hash:" + endUser.String()
	}
	if why == Erased {
		t.Input.Hash, t.Output.Hash = "", ""
	}
	for i := range t.Attempts {
		if t.Attempts[i].Blocked = nil; t.Attempts[i].Message != "" {
			t.Attempts[i].Message = why.Words()
		}
	}
}

// ErrorWithoutPayloads is the call's error after DropPayloads. One given before anything read the input keeps its text.
func (t *Trace) ErrorWithoutPayloads(err *fault.Error) *fault.Error {
	if err == nil || len(t.Attempts) == 0 && err.Code != fault.InvalidInput {
		return err
	}
	return &fault.Error{Code: err.Code, Message: t.Removed.Words(), FromSkill: err.FromSkill}
}
