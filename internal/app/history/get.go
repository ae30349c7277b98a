package history

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// maxOthers is how many other calls of its trace come with a call.
const maxOthers = 20

// Call is one call as its reader may see it.
type Call struct {
	query.Call
	// Data is there for the calling team, for 24 hours after a keyed call.
	Data json.RawMessage
	// Others are the newest of the trace's other calls. MoreOthers is true if it has still more.
	Others     []query.Call
	MoreOthers bool
	// Refund is nil unless the cost was given back.
	Refund *query.CallRefund
}

// Result gives the call in the shape in which it was answered.
func (c Call) Result() *gateway.Result {
	return &gateway.Result{
		CallID: c.ID, TraceID: c.TraceID, Skill: c.Skill, Version: c.Version, Outcome: c.Outcome, Data: c.Data, Err: c.Err,
		StartedAt: c.StartedAt, Duration: c.Duration, Units: c.Units, Cost: c.Cost,
		CallerID: c.CallerID, InvokedBy: cmp.Or(c.Trace.EndUser, c.Caller), AuthorizedBy: c.AuthorizedBy,
	}
}

// VersionReason says why the call went to its version. It is empty if the call had none.
func (c Call) VersionReason() string {
	for _, decision := range c.Trace.Decisions {
		if decision.Stage == "version" {
			return decision.Reason
		}
	}
	if c.Version == "" {
		return ""
	}
	return gateway.UsualVersion
}

// Transport is how the call came.
func (c Call) Transport() string { return cmp.Or(c.Trace.Transport, "rest") }

// RunTime is what an attempt took once it had its connection.
func RunTime(a gateway.AttemptTrace) time.Duration { return max(a.Took-a.DNS-a.Connect-a.TLS, 0) }

// Get finds a call that has ended, by its id, or the newest call of a trace by the trace's id.
// One that the actor may not read is NOT_FOUND.
func (s *Service) Get(ctx context.Context, actor authz.Actor, id string) (call Call, err error) {
	tx := s.DB.Read(ctx)
	found, err := s.find(tx, actor, strings.TrimSpace(id))
	if err != nil {
		return call, err
	}
	if len(found) == 0 {
		return call, fault.New(fault.NotFound, "There is no call or trace %.60q that you may read. A call appears once it has ended.", id)
	}
	mayReadResult := s.sightOf(actor, &found[0]).result
	others, err := query.Calls(tx, s.scope(actor), query.CallFilter{TraceID: found[0].TraceID, Except: found[0].ID}, paging.Request{Limit: maxOthers})
	if err != nil {
		return call, err
	}
	all := slices.Concat(found, others.Items)
	if err := s.redact(tx, actor, all); err != nil {
		return call, err
	}
	call = Call{Call: all[0], Others: all[1:], MoreOthers: others.Next != ""}
	if call.Refund, err = query.RefundOf(tx, call.ID); err == nil && mayReadResult {
		call.Data, err = s.keptData(tx, call.Call)
	}
	return call, err
}

// find returns one call or none.
func (s *Service) find(tx db.Tx, actor authz.Actor, id string) ([]query.Call, error) {
	var filter query.CallFilter
	if traceID, ok := parseTraceID(id); ok {
		filter.TraceID = traceID
	} else if callID, err := uuid.Parse(id); err == nil && callID != uuid.Nil {
		filter.ID = callID
	} else {
		return nil, nil
	}
	page, err := query.Calls(tx, s.scope(actor), filter, paging.Request{Limit: 1})
	return page.Items, err
}

func (s *Service) keptData(tx db.Tx, call query.Call) (json.RawMessage, error) {
	sealed, err := calls.FindSealed(tx, call.ID, s.Clock.Now())
	if err != nil || len(sealed) == 0 {
		return nil, err
	}
	var result gateway.Result
	err = calls.Unseal(s.keys, call.TeamID, call.ID, sealed, &result)
	return result.Data, err
}
