package workflows

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/async"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	runner "skillyard/internal/runner/steps"
	"skillyard/internal/steps"
	"skillyard/internal/workflow"
)

const (
	// commitPatience bounds a write that the end of its turn must not stop.
	commitPatience = 10 * time.Second
	// troublePause spaces the turns of a run whose server is in trouble.
	troublePause = time.Second
)

// errNextTurn ends a turn so that the next step has a whole timeout to itself.
var errNextTurn = errors.New("the run goes on in another turn")

// turn is one spell of work on a run. It takes the steps from where they stand, until one must wait.
type turn struct {
	*Service
	gateway.Attempt
	id    uuid.UUID
	scope *steps.Scope
	began time.Time
	// called is true once it has called a skill.
	called bool
}

func (s *Service) takeTurn(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	t := &turn{Service: s, Attempt: attempt, id: uuid.MustParse(attempt.CallID), began: time.Now()}
	reply, err := t.run(ctx)
	switch {
	case err == nil:
		return reply
	case errors.Is(ctx.Err(), context.Canceled), fault.Is(err, fault.Conflict):
		// Whoever cut it off settles the call, or gives it another turn.
		return cutOff()
	case errors.Is(err, errNextTurn), errors.Is(err, workflow.ErrMoved):
		return t.yield(ctx)
	case passing(err), errors.Is(err, context.DeadlineExceeded):
		s.Log.Warn("a run's turn was cut short, and it will have another", "call", t.id, "error", err)
		time.Sleep(troublePause)
		return t.yield(ctx)
	}
	s.Log.Error("a run cannot go on", "call", t.id, "error", err)
	return gateway.Reply{Outcome: gateway.Unknown, Err: fault.From(err)}
}

func cutOff() gateway.Reply {
	return gateway.Reply{Outcome: gateway.Unknown, Err: fault.New(fault.Unavailable, "The run was cut off.")}
}

// yield asks for another turn. If the database stays away for a whole lease, this one has been taken from us.
func (t *turn) yield(ctx context.Context) gateway.Reply {
	for limit := time.Now().Add(async.Lease); time.Now().Before(limit) && !errors.Is(ctx.Err(), context.Canceled); time.Sleep(troublePause) {
		patient, cancel := persist(ctx)
		err := t.QuietChange(patient, authz.System(), func(ch *core.Change) error { return t.deferring.Wake(ch, t.id) })
		cancel()
		if err == nil {
			return gateway.Reply{Outcome: gateway.Pending, WaitsFor: "It goes on with its next step."}
		} else if fault.Is(err, fault.Conflict) {
			break
		}
	}
	return cutOff()
}

func persist(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), commitPatience)
}

func (t *turn) run(ctx context.Context) (gateway.Reply, error) {
	plan, problem := t.plain.Plan(t.Program)
	if problem != nil {
		return gateway.Reply{Outcome: gateway.NotSent, Err: problem}, nil
	}
	stored, err := t.load(ctx)
	if err != nil {
		return gateway.Reply{}, err
	}
	if !slices.EqualFunc(plan.Steps, stored, func(a steps.Step, b workflow.Step) bool { return a.ID == b.Name && a.Skill == b.Skill }) {
		return gateway.Reply{Outcome: gateway.Rejected, Err: fault.New(fault.Conflict, "The draft's steps have changed since this run began. Call it again.")}, nil
	}
	if t.scope, err = steps.NewScope(t.Input); err != nil {
		return runner.Broken("", err), nil
	}
	for i := range stored {
		step := &stored[i]
		for !step.State.Passed() {
			if stop, err := t.advance(ctx, &plan.Steps[i], step); stop != nil || err != nil {
				return orZero(stop), err
			}
		}
		result, err := t.open(*step)
		if err != nil {
			return gateway.Reply{}, err
		}
		if err := t.scope.Set(step.Name, result); err != nil {
			return runner.Broken(step.Name, err), nil
		}
	}
	if t.hasUsedItsTime() {
		return gateway.Reply{}, errNextTurn
	}
	output, err := plan.Output(ctx, t.scope)
	if err != nil {
		return runner.Broken("", err), nil
	}
	return gateway.Reply{Outcome: gateway.Succeeded, Data: output}, nil
}

func orZero(reply *gateway.Reply) gateway.Reply {
	if reply == nil {
		return gateway.Reply{}
	}
	return *reply
}

func (t *turn) load(ctx context.Context) ([]workflow.Step, error) {
	ctx, cancel := persist(ctx)
	defer cancel()
	stored, err := workflow.Steps(t.DB.Read(ctx), t.id)
	if err != nil || len(stored) > 0 {
		return stored, err
	}
	if err := t.begin(ctx, t.id, t.Program.Manifest, t.Nested); err != nil {
		return nil, err
	}
	return workflow.Steps(t.DB.Read(ctx), t.id)
}

// hasUsedItsTime lets quick steps share a turn, and leaves each nine tenths of the timeout at the least.
func (t *turn) hasUsedItsTime() bool {
	return t.called && time.Since(t.began) > t.Program.Manifest.Limits.Timeout()/10
}

// move commits what a step has become, together with whatever announce, which may be nil, says of it.
func (t *turn) move(ctx context.Context, step *workflow.Step, to workflow.Step, announce func(*core.Change, async.Call) error) error {
	ctx, cancel := persist(ctx)
	defer cancel()
	err := t.whileOpen(ctx, t.id, func(ch *core.Change, call async.Call) error {
		if err := workflow.Move(ch.Tx, *step, to); err != nil || announce == nil {
			return err
		}
		return announce(ch, call)
	})
	if err == nil {
		*step = to
	}
	return err
}
