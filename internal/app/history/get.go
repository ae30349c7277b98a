package history

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/async"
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
	// Data is there for the calling team, for 24 hours after a keyed or pending call.
	Data json.RawMessage
	// Others are the newest of the trace's other calls. MoreOthers is true if it has still more.
	Others     []query.Call
	MoreOthers bool
	// Refund is nil unless the cost was given back.
	Refund *query.CallRefund
	// Open is nil once the call has ended. Webhook is nil unless it has one, and the reader is of the calling team.
	Open    *query.OpenCall
	Webhook *async.Webhook

	// answer is the whole result of a call that was pending, while Data is there.
	answer *gateway.Result
}

// Result gives the call in the shape in which it was answered.
func (c Call) Result() *gateway.Result {
	if c.answer != nil {
		return c.answer
	}
	var hints []string
	if c.Open != nil && c.Open.WaitsFor != "" {
		hints = []string{c.Open.WaitsFor}
	}
	return &gateway.Result{
		CallID: c.ID, TraceID: c.TraceID, Skill: c.Skill, Version: c.Version, Outcome: c.Outcome, Data: c.Data, Err: c.Err,
		StartedAt: c.StartedAt, Duration: c.Duration, Units: c.Units, Cost: c.Cost, Hints: hints,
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
	if c.Version == "" || c.Open != nil {
		return ""
	}
	return gateway.UsualVersion
}

// Transport is how the call came.
func (c Call) Transport() string { return cmp.Or(c.Trace.Transport, "rest") }

// RunTime is what an attempt took once it had its connection.
func RunTime(a gateway.AttemptTrace) time.Duration { return max(a.Took-a.DNS-a.Connect-a.TLS, 0) }

// Get finds a call by its id, or the newest call of a trace by the trace's id.
// One that the actor may not read is NOT_FOUND.
func (s *Service) Get(ctx context.Context, actor authz.Actor, id string) (call Call, err error) {
	tx := s.DB.Read(ctx)
	found, open, err := s.find(tx, actor, strings.TrimSpace(id))
	if err != nil {
		return call, err
	}
	if len(found) == 0 {
		missing := fault.New(fault.NotFound, "There is no call or trace %.60q that you may read. A call that is not pending appears once it has ended.", id)
		callID, _ := uuid.Parse(strings.TrimSpace(id))
		return call, calls.ExplainMissing(tx, callID, missing)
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
	call = Call{Call: all[0], Open: open, Others: all[1:], MoreOthers: others.Next != ""}
	if call.Refund, err = query.RefundOf(tx, call.ID); err == nil && mayReadResult {
		err = s.addKept(tx, actor, &call)
	}
	return call, err
}

// find returns one call or none. It looks among the open ones first, so as not to miss one that ends meanwhile.
func (s *Service) find(tx db.Tx, actor authz.Actor, id string) ([]query.Call, *query.OpenCall, error) {
	var filter query.CallFilter
	if traceID, ok := parseTraceID(id); ok {
		filter.TraceID = traceID
	} else if callID, err := uuid.Parse(id); err == nil && callID != uuid.Nil {
		filter.ID = callID
	} else {
		return nil, nil, nil
	}
	if open, err := query.OpenCalls(tx, s.scope(actor), filter, paging.Request{Limit: 1}); err != nil {
		return nil, nil, err
	} else if len(open.Items) > 0 {
		return []query.Call{open.Items[0].Call}, &open.Items[0], nil
	}
	page, err := query.Calls(tx, s.scope(actor), filter, paging.Request{Limit: 1})
	return page.Items, nil, err
}
