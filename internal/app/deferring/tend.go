package deferring

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/app/core"
	"skillyard/internal/async"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
)

const (
	tendedAtOnce = 4
	tendedInARun = 1000
	// maxLapses ends a call that keeps taking its server down with it.
	maxLapses = 20
)

// Tend does for open calls what a server that stopped left undone, and ends those that have expired.
// Replicas may tend at the same time.
func (s *Service) Tend(ctx context.Context) error {
	ids, err := async.Neglected(s.DB.Read(ctx), s.Clock.Now(), tendedInARun)
	return errors.Join(err, each(ids, func(id uuid.UUID) error { return s.review(ctx, id) }), s.EndTerminated(ctx))
}

// EndTerminated ends the open calls to the skills whose owners have asked for that.
func (s *Service) EndTerminated(ctx context.Context) error {
	skills, err := catalog.Terminations(s.DB.Read(ctx))
	for _, skill := range skills {
		ids, failed := async.AdmittedBefore(s.DB.Read(ctx), skill.ID, skill.Terminations)
		err = errors.Join(err, failed, each(ids, func(id uuid.UUID) error { return s.stopIfOpen(ctx, id, async.Terminated) }))
	}
	return err
}

// each goes on after a failure, so that one bad call holds up no other.
func each(ids []uuid.UUID, do func(uuid.UUID) error) error {
	var group errgroup.Group
	group.SetLimit(tendedAtOnce)
	for _, id := range ids {
		group.Go(func() error { return do(id) })
	}
	return group.Wait()
}

// overdue is why a call must end now, if it must.
func (s *Service) overdue(call async.Call, terminations int) async.Stop {
	switch {
	case call.Terminations < terminations:
		return async.Terminated
	case call.State != async.Running && !s.Clock.Now().Before(call.ExpiresAt):
		return async.Expired
	}
	return ""
}

// review does whatever a call needs next, short of running it.
func (s *Service) review(ctx context.Context, id uuid.UUID) error { return s.reviewAs(ctx, id, 0) }

// reviewAs is review by the holder of a turn that was interrupted, who gives up its lease.
func (s *Service) reviewAs(ctx context.Context, id uuid.UUID, interrupted int64) error {
	var call async.Call
	var why async.Stop
	err := s.QuietChange(ctx, authz.System(), func(ch *core.Change) (err error) {
		if call, err = async.Lock(ch.Tx, id); fault.Is(err, fault.NotFound) {
			return nil
		} else if err != nil {
			return err
		}
		switch lapsed := call.Lapsed || call.State == async.Running && call.Turn == interrupted; {
		case call.State == async.Ended:
			return s.announce(ch, id)
		case !lapsed:
			why = s.overdue(call, 0)
		case call.Stop != "":
			why = call.Stop
		case call.Lapses < maxLapses && (call.Repeatable || call.Answered || !call.Begun):
			err = call.Requeue(ch.Tx, expiry(call, ch.Now, longestQueued))
		default:
			why = async.Lost
		}
		if err != nil {
			return err
		}
		if why != "" {
			return call.Seize(ch.Tx, why)
		}
		return s.addJob(ch.Tx, id)
	})
	if err != nil || why == "" {
		return err
	}
	return s.end(ctx, call)
}

// announce tells of a settled call, once.
func (s *Service) announce(ch *core.Change, id uuid.UUID) error {
	ending, closed, err := async.Close(ch.Tx, id)
	if err != nil || !closed {
		return err
	}
	for _, listener := range s.listeners {
		if err := listener(ch, ending); err != nil {
			return err
		}
	}
	if wanted, err := async.BeginWebhook(ch.Tx, id, ch.Now); err != nil || !wanted {
		return err
	}
	return ch.Enqueue(async.WebhookJob{CallID: id})
}

// Wake queues a waiting call's next turn. If a turn is running, another follows it. It locks the
// call, as is done before a listener hears of it, so call it before locking anything that those lock.
func (s *Service) Wake(ch *core.Change, callID uuid.UUID) error {
	call, err := async.Lock(ch.Tx, callID)
	if fault.Is(err, fault.NotFound) || err == nil && (call.Over() || s.overdue(call, 0) != "") {
		return alreadyEnded(callID)
	} else if err != nil {
		return err
	}
	if err := call.Wake(ch.Tx, expiry(call, ch.Now, longestQueued)); err != nil {
		return err
	}
	return s.addJob(ch.Tx, callID)
}
