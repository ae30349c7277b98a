package history

import (
	"context"
	"slices"

	"skillyard/internal/async"
	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Pending is the outcome in a filter that asks for ListOpen.
const Pending = string(gateway.Pending)

// ListOpen gives the pending calls that the actor may read, newest first. It takes no notice of the filter's outcome.
func (s *Service) ListOpen(ctx context.Context, actor authz.Actor, filter Filter, page paging.Request) (paging.Page[query.OpenCall], error) {
	tx := s.DB.Read(ctx)
	filter.Outcome = ""
	narrowed, err := filter.resolve(tx)
	if err != nil {
		return paging.Page[query.OpenCall]{}, err
	}
	return query.OpenCalls(tx, s.scope(actor), narrowed, page)
}

// OpenCall is a pending call in the shape of any other.
func OpenCall(open query.OpenCall) Call { return Call{Call: open.Call, Open: &open} }

// wasParked reports whether the call was answered "pending", and so has its answer here.
func (c Call) wasParked() bool {
	return slices.ContainsFunc(c.Trace.Decisions, func(d gateway.Decision) bool { return d.Stage == gateway.AsyncStage })
}

// addKept adds what only the calling team sees.
func (s *Service) addKept(tx db.Tx, actor authz.Actor, call *Call) (err error) {
	if call.Open != nil || call.wasParked() {
		if call.Webhook, err = async.WebhookOf(tx, call.ID); err != nil || call.Open != nil {
			return err
		}
	}
	sealed, err := calls.FindSealed(tx, call.ID, s.Clock.Now())
	if err != nil || len(sealed) == 0 {
		return err
	}
	kept := &gateway.Result{}
	if err := calls.Unseal(s.keys, call.TeamID, call.ID, sealed, kept); err != nil {
		return err
	}
	if call.wasParked() {
		gateway.Budget{Chars: actor.MaxResultChars, Items: actor.MaxResultItems}.Advise(kept)
		call.answer, call.Err = kept, kept.Err
	}
	call.Data = kept.Data
	return nil
}
