package workflows

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/async"
	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	runner "skillyard/internal/runner/steps"
	"skillyard/internal/steps"
	"skillyard/internal/text"
	"skillyard/internal/workflow"
)

const (
	// longestWait is asked for each wait. The call's own bounds may shorten it.
	longestWait = 30 * 24 * time.Hour
	// maxTries bounds the tries of an idempotent step that keeps timing out. A server that dies does not end them.
	maxTries = 3
	// keyTrusted is how long a try's key is sure to replay it.
	keyTrusted  = calls.KeyLifetime - time.Hour
	maxQuestion = 2000
	maxCode     = 64
)

// failure is how a step stopped its run. Its JSON form is stored, sealed.
type failure struct {
	Outcome gateway.Outcome `json:"outcome"`
	Err     *fault.Error    `json:"error"`
}

// advance moves a step on by one commit, or returns the reply with which the turn ends at it.
func (t *turn) advance(ctx context.Context, planned *steps.Step, step *workflow.Step) (*gateway.Reply, error) {
	waits := func(format string, args ...any) (*gateway.Reply, error) {
		return &gateway.Reply{Outcome: gateway.Pending, Wait: longestWait, WaitsFor: fmt.Sprintf(format, args...)}, nil
	}
	switch step.State {
	case workflow.StepTodo:
		return nil, t.start(ctx, planned, step)
	case workflow.StepRunning:
		return nil, t.takeUp(ctx, planned, step)
	case workflow.StepWaiting:
		return waits("It waits at the step %q for approval by the role %s.", step.Name, step.Role)
	case workflow.StepUnknown:
		return waits("It is paused for a person, because the outcome of the step %q is unknown.", step.Name)
	case workflow.StepFailed, workflow.StepRejected:
		var f failure
		plain, err := t.open(*step)
		if err == nil {
			err = json.Unmarshal(plain, &f)
		}
		if err != nil {
			return nil, err
		}
		return new(gateway.Reply{Outcome: f.Outcome, Err: f.Err}.StoppedAt(step.Name)), nil
	}
	return new(cutOff()), nil
}

func (t *turn) start(ctx context.Context, planned *steps.Step, step *workflow.Step) error {
	if t.hasUsedItsTime() {
		return errNextTurn
	}
	to, now := *step, t.Clock.Now()
	due, err := planned.Due(ctx, t.scope)
	switch {
	case err != nil:
		return t.fail(ctx, step, to, runner.Broken("", err))
	case !due:
		to.State, to.EndedAt = workflow.StepSkipped, &now
		return t.move(ctx, step, to, nil)
	case planned.Asks():
		question, err := planned.Question(ctx, t.scope)
		if err != nil {
			return t.fail(ctx, step, to, runner.Broken("", err))
		}
		to.State, to.StartedAt, to.Sealed = workflow.StepWaiting, &now, t.seal(to, []byte(text.Clip(question, maxQuestion)))
		return t.move(ctx, step, to, func(ch *core.Change, call async.Call) error { return ask(ch, call, t.Program.Manifest.Name, to) })
	}
	input, err := planned.InputIn(ctx, t.scope)
	if err != nil {
		return t.fail(ctx, step, to, runner.Broken("", err))
	}
	if to.Version == "" {
		target, err := t.Nested.Choose(ctx, gateway.Child{Skill: to.Skill})
		if err != nil {
			return t.conclude(ctx, step, nil, err)
		}
		pin(&to, target)
	}
	// The key is committed first. Whoever finds the step running sends it again, and so learns what came of this try.
	to.State, to.StartedAt, to.Tries, to.Key, to.CallID, to.Code = workflow.StepRunning, &now, to.Tries+1, rand.Text(), nil, ""
	if err := t.move(ctx, step, to, nil); err != nil {
		return err
	}
	result, err := t.call(ctx, step, input)
	if errors.Is(err, context.DeadlineExceeded) {
		// Another turn would have no more time than this one had.
		err = gateway.TimedOut(t.Program.Manifest.Name, t.Program.Manifest.Limits.Timeout())
	}
	return t.conclude(ctx, step, result, err)
}

// takeUp is for a try whose turn was cut off. Its key gives back its result, or runs it if it was never sent.
func (t *turn) takeUp(ctx context.Context, planned *steps.Step, step *workflow.Step) error {
	if t.Clock.Now().Sub(*step.StartedAt) > keyTrusted {
		return t.doubt(ctx, step, *step)
	}
	input, err := planned.InputIn(ctx, t.scope)
	if err != nil {
		return t.fail(ctx, step, *step, runner.Broken("", err))
	}
	result, err := t.call(ctx, step, input)
	if fault.Is(err, fault.Conflict) {
		// The try was sent, but its result cannot be had.
		return t.doubt(ctx, step, *step)
	}
	return t.conclude(ctx, step, result, err)
}

// call spends up to half the step's time on waiting out its skill's limits, since a run that fails loses its approvals.
func (t *turn) call(ctx context.Context, step *workflow.Step, input json.RawMessage) (*gateway.Result, error) {
	t.called = true
	child := gateway.Child{Skill: step.Skill, Version: step.Version, Input: input, IdempotencyKey: step.Key}
	for latest := time.Now().Add(t.Program.Manifest.Limits.Timeout() / 2); ; {
		result, err := t.Nested.Call(ctx, child)
		if err != nil || !result.TurnedAway() || result.Err.RetryAfter > time.Until(latest) {
			return result, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(result.Err.RetryAfter):
		}
	}
}

// conclude commits what came of a try. If that cannot be told yet, the step stays as it is for a later turn.
func (t *turn) conclude(ctx context.Context, step *workflow.Step, result *gateway.Result, err error) error {
	to := *step
	if result != nil {
		to.CallID, to.Cost = &result.CallID, result.Cost
	}
	switch {
	case err == nil && result.Err == nil:
		to.State, to.EndedAt, to.Sealed = workflow.StepDone, new(t.Clock.Now()), t.seal(to, result.Data)
		return t.move(ctx, step, to, nil)
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case passing(err), errors.Is(err, context.DeadlineExceeded):
		return err
	case err == nil && result.Outcome == gateway.Unknown && (!to.Idempotent || result.Replayed || to.Tries < maxTries):
		to.Code = text.Clip(string(result.Err.Code), maxCode)
		return t.doubt(ctx, step, to)
	}
	reply := gateway.Relay(result, err)
	if !t.Program.Manifest.Survives(to.Skill) {
		return t.fail(ctx, step, to, reply)
	}
	to.State, to.EndedAt, to.Code = workflow.StepIgnored, new(t.Clock.Now()), text.Clip(string(reply.Err.Code), maxCode)
	return t.move(ctx, step, to, nil)
}

// doubt is for a try that may or may not have done its work. Only an idempotent step runs again unasked.
func (t *turn) doubt(ctx context.Context, step *workflow.Step, to workflow.Step) error {
	if to.Idempotent {
		to.State = workflow.StepTodo
		return t.move(ctx, step, to, nil)
	}
	to.State = workflow.StepUnknown
	return t.move(ctx, step, to, func(ch *core.Change, call async.Call) error {
		return tellOfPause(ch, call, t.Program.Manifest.Name, to)
	})
}

// fail commits the failure before the call is settled with it, so that a crash between the two runs nothing again.
func (t *turn) fail(ctx context.Context, step *workflow.Step, to workflow.Step, reply gateway.Reply) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	to.State, to.EndedAt = workflow.StepFailed, new(t.Clock.Now())
	t.sealFailure(&to, failure{reply.Outcome, reply.Err})
	return t.move(ctx, step, to, nil)
}

func (s *Service) sealFailure(step *workflow.Step, f failure) {
	plain, _ := json.Marshal(f) // Strings always encode.
	step.Code, step.Sealed = text.Clip(string(f.Err.Code), maxCode), s.seal(*step, plain)
}
