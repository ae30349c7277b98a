package deferring

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/async"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/queue"
)

// slotPatience lets a skill's first turn here queue for a slot, so that other callers cannot keep it out for ever.
const slotPatience = 250 * time.Millisecond

// noRoom means that a call, queued since then, cannot start on this replica now.
type noRoom struct{ since time.Time }

func (noRoom) Error() string { return "there is no room to run the call" }

// Work starts a queued call's turn. The job ends at once: from then on the lease looks after the call.
func (s *Service) Work(ctx context.Context, job async.TurnJob) error {
	_, err := s.start(ctx, job.CallID, true)
	if full, ok := errors.AsType[noRoom](err); ok {
		// Each turn that ends starts the next in line, so this need not come back often.
		return queue.Later(min(max(s.Clock.Now().Sub(full.since)/4, time.Second), 30*time.Second))
	}
	return err
}

// Advance runs a queued call's turn here, and returns when the call has ended or is waiting.
func (s *Service) Advance(ctx context.Context, callID uuid.UUID) error {
	done, err := s.start(ctx, callID, false)
	if done != nil {
		<-done
	}
	return err
}

// start begins a turn, and returns a channel that is closed at its end. That is nil if the call is
// not queued. With andNext, the skill's next queued call follows it.
func (s *Service) start(ctx context.Context, id uuid.UUID, andNext bool) (<-chan struct{}, error) {
	call, err := async.Find(s.DB.Read(ctx), id)
	if fault.Is(err, fault.NotFound) || err == nil && call.State != async.Queued {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	others, ok := s.turns.enter(call.SkillID)
	if !ok {
		return nil, noRoom{call.StartedAt}
	}
	work, err := s.prepare(ctx, &call, others == 0)
	if work == nil {
		s.turns.leave(call.SkillID)
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		s.report(id, s.leased(call, work))
		s.turns.leave(call.SkillID)
		close(done)
		if andNext {
			s.startNext(call)
		}
	}()
	return done, nil
}

func (s *Service) leased(call async.Call, work func(context.Context) error) (err error) {
	ctx, release := s.turns.keep(async.Turn{ID: call.ID, Turn: call.Turn})
	defer release()
	// No transport's recovery covers this goroutine.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work(ctx)
}

func (s *Service) startNext(after async.Call) {
	ctx := s.turns.ctx
	// Turns that end together see the same call next, and all but one look again.
	for range maxTurnsPerSkill {
		id, err := async.NextQueued(s.DB.Read(ctx), after.SkillID, after.TeamID)
		if err != nil || id == uuid.Nil {
			return
		}
		// On an error, the call's own job takes it up.
		if done, err := s.start(ctx, id, true); done != nil || err != nil {
			return
		}
	}
}

// prepare decides what a turn will do, and takes its lease last: a turn that fails before then has
// not begun, and so is safe to repeat. It returns no work if another has the turn.
func (s *Service) prepare(ctx context.Context, call *async.Call, patient bool) (work func(context.Context) error, err error) {
	access, runnable, err := s.config.Invoking.Recall(ctx, gateway.Parties(call.Parties))
	if err != nil {
		return nil, err
	}
	if why := s.overdue(*call, access.Terminations); why != "" {
		return nil, s.stopIfOpen(ctx, call.ID, why)
	}
	release := func() {}
	if !call.Answered && runnable != nil {
		var patience time.Duration
		if patient {
			patience = slotPatience
		}
		var ok bool
		if release, ok = s.gateway.Reserve(ctx, access.Parties, runnable.Manifest, patience); !ok {
			return nil, noRoom{call.StartedAt}
		}
	}
	turn := &gateway.Turn{Access: access, Runnable: runnable, CallbackURL: s.PublicURL + "/api/v1/calls/" + call.ID.String() + "/callback"}
	step, begins, err := s.plan(ctx, *call, turn)
	taken := false
	if err == nil && step != nil {
		// A job's timeout must not leave us unsure whether the turn is ours.
		taken, err = call.Take(s.DB.Read(context.WithoutCancel(ctx)), begins)
	}
	if !taken {
		release()
		return nil, err
	}
	turn.Number = call.Turn
	return func(ctx context.Context) error {
		err := func() error {
			defer release()
			return step(ctx)
		}()
		return s.afterTurn(context.WithoutCancel(ctx), *call, err)
	}, nil
}

func (s *Service) afterTurn(ctx context.Context, call async.Call, err error) error {
	switch {
	case errors.Is(err, gateway.ErrOvertaken):
		return nil
	case errors.Is(err, gateway.ErrInterrupted):
		return s.reviewAs(ctx, call.ID, call.Turn)
	case err != nil:
		return err
	}
	return s.review(ctx, call.ID)
}
