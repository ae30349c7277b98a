package deferring

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/async"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

var errEnded = errors.New("the call has ended")

func alreadyEnded(id uuid.UUID) error {
	return fault.New(fault.Conflict, "Call %s has already ended.", id).Because(errEnded)
}

// Cancel ends an open call for its caller, wherever it is, and frees its hold.
func (s *Service) Cancel(ctx context.Context, actor authz.Actor, id string) error {
	tx, scope := s.DB.Read(ctx), query.CallScopeOf(s.Policy, actor)
	notFound := fault.New(fault.NotFound, "There is no call %.60q that you may read.", id)
	callID, err := uuid.Parse(id)
	if err != nil || callID == uuid.Nil {
		return notFound
	}
	open, err := query.OpenCalls(tx, scope, query.CallFilter{ID: callID}, paging.Request{Limit: 1})
	if err != nil {
		return err
	}
	if len(open.Items) == 0 {
		if ended, err := query.ReadableCallIDs(tx, scope, []uuid.UUID{callID}); err != nil {
			return err
		} else if len(ended) > 0 {
			return alreadyEnded(callID)
		}
		return notFound
	}
	if err := s.MayCancel(actor, open.Items[0].Call); err != nil {
		return err
	}
	return s.Stop(ctx, actor, callID)
}

// MayCancel says why an actor who may read a call may not cancel it. Whoever may call as a team may
// cancel their own calls; others' need a right of their own.
func (s *Service) MayCancel(actor authz.Actor, call query.Call) error {
	if call.CallerID == actor.ID() && s.Policy.Allows(actor, authz.Call, authz.Team(call.TeamID)) {
		return nil
	}
	return s.Authorize(actor, authz.CancelCalls, authz.Team(call.TeamID))
}

// Stop is Cancel for a use case that has done its own authorising.
func (s *Service) Stop(ctx context.Context, actor authz.Actor, callID uuid.UUID) error {
	return s.stop(ctx, actor, callID, async.Cancelled)
}

// EndCallsOf ends the open calls that were made for some end users until that time, which drops their sealed inputs.
func (s *Service) EndCallsOf(ctx context.Context, hashes []db.Bytes, until time.Time) error {
	ids, err := async.OfEndUsers(s.DB.Read(ctx), hashes, until)
	return errors.Join(err, each(ids, func(id uuid.UUID) error { return s.stopIfOpen(ctx, id, async.Erased) }))
}

func (s *Service) stopIfOpen(ctx context.Context, id uuid.UUID, why async.Stop) error {
	if err := s.stop(ctx, authz.System(), id, why); !errors.Is(err, errEnded) {
		return err
	}
	return nil
}

// stop takes the call from whoever has its turn. From that commit on, nothing else can settle it.
func (s *Service) stop(ctx context.Context, actor authz.Actor, id uuid.UUID, why async.Stop) error {
	var call async.Call
	err := s.QuietChange(ctx, actor, func(ch *core.Change) (err error) {
		call, err = async.Lock(ch.Tx, id)
		// An erasure does not wait for another ending, which may have been cut off.
		if fault.Is(err, fault.NotFound) || call.State == async.Ended || call.Stop != "" && why != async.Erased {
			return alreadyEnded(id)
		} else if err != nil {
			return err
		}
		before := audit.Fields{"state": string(call.State)}
		if err := call.Seize(ch.Tx, why); err != nil || why != async.Cancelled {
			return err
		}
		return ch.Audit(audit.Event{Action: "call.cancel", TeamID: call.TeamID, Target: id.String(), Before: before})
	})
	if err != nil {
		return err
	}
	s.turns.interruptCall(id)
	return s.end(context.WithoutCancel(ctx), call)
}

// end settles a call that has been seized. If it is cut off, Tend does it again when the lease is over.
func (s *Service) end(ctx context.Context, call async.Call) error {
	access, runnable, err := s.config.Invoking.Recall(ctx, gateway.Parties(call.Parties))
	if err != nil {
		return err
	}
	payloads, err := async.PayloadsOf(s.DB.Read(ctx), call.ID)
	if err != nil || payloads.Sealed == nil {
		return err
	}
	turn := &gateway.Turn{Number: call.Turn, Access: access, Runnable: runnable}
	if err := s.unseal(requestPart, call.TeamID, call.ID, payloads.Sealed, &turn.Parked); err != nil {
		return err
	}
	if err := s.applyRetention(ctx, turn); err != nil {
		return err
	}
	// A callback that never came is the skill's failure, and a lost run counts as it does for any call.
	turn.Blameless = call.Stop != async.Lost && (call.Stop != async.Expired || turn.TaskID == "" || turn.CallbackToken == "")
	why := errorOf(call, access.Skill)
	turn.Note(s.Clock.Now(), "%s", why.Message)
	if err := s.gateway.End(ctx, turn, cutOff(call), why); errors.Is(err, gateway.ErrOvertaken) {
		return nil
	} else if err != nil {
		return err
	}
	return s.review(ctx, call.ID)
}

func errorOf(call async.Call, skill string) *fault.Error {
	work := "The skill never ran, and nothing was charged."
	if call.Begun {
		work = "The skill may have done some or all of its work. Nothing was charged."
	}
	switch call.Stop {
	case async.Terminated:
		return fault.New(fault.SkillDisabled, "The owner of %s ended its running calls. %s", skill, work)
	case async.Expired:
		return fault.New(fault.Timeout, "The call expired while it waited. %s", work)
	case async.Erased:
		return fault.New(fault.Cancelled, "The call was cancelled, because its end user's payloads were erased. %s", work)
	case async.Lost:
		return fault.New(fault.Timeout, "The server that ran this call stopped, and it is not safe to run again. %s To run it again, use a new idempotency key.", work)
	}
	return fault.New(fault.Cancelled, "The call was cancelled. %s", work)
}
