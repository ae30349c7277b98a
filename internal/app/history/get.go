package history

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/google/uuid"

	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/query"
)

// Call is one call as its reader may see it.
type Call struct {
	query.Call
	// Data is there for the calling team, for 24 hours after a keyed call.
	Data json.RawMessage
}

// Result gives the call in the shape in which it was answered.
func (c Call) Result() *gateway.Result {
	return &gateway.Result{
		CallID: c.ID, TraceID: c.TraceID, Skill: c.Skill, Version: c.Version, Outcome: c.Outcome, Data: c.Data, Err: c.Err,
		StartedAt: c.StartedAt, Duration: c.Duration, Units: c.Units, Cost: c.Cost,
		CallerID: c.CallerID, InvokedBy: cmp.Or(c.Trace.EndUser, c.Caller), AuthorizedBy: c.AuthorizedBy,
	}
}

// Get finds a call that has ended. One that the actor may not read is NOT_FOUND.
func (s *Service) Get(ctx context.Context, actor authz.Actor, id string) (call Call, err error) {
	const missing = "There is no call %.40q that you may read. A call appears once it has ended."
	callID, err := uuid.Parse(id)
	if err != nil {
		return call, fault.New(fault.NotFound, missing, id)
	}
	tx := s.DB.Read(ctx)
	if call.Call, err = query.CallByID(tx, s.scope(actor), callID); err != nil {
		return Call{}, db.OrNotFound(err, missing, id)
	}
	s.redact(actor, &call.Call)
	if s.madeBy(actor, call.Call) || s.Policy.Allows(actor, authz.ReadResults, authz.Team(call.TeamID)) {
		call.Data, err = s.keptData(tx, call.Call)
	}
	return call, err
}

func (s *Service) keptData(tx db.Tx, call query.Call) (json.RawMessage, error) {
	sealed, err := calls.FindSealed(tx, call.ID, s.Clock.Now())
	if err != nil || sealed == nil {
		return nil, err
	}
	var result gateway.Result
	err = calls.Unseal(s.keys, call.TeamID, call.ID, sealed, &result)
	return result.Data, err
}
