package gateway

import (
	"context"
	"errors"
	"fmt"
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// ErrOvertaken means that a turn came to settle a call which had been taken from it.
var ErrOvertaken = errors.New("the call has a later turn")

// ErrInterrupted means that a turn's context ended before its run did. Nothing was settled.
// It is a termination, so that it is not retried, counted by a breaker or answered by a fallback.
var ErrInterrupted = fmt.Errorf("its turn was interrupted: %w", errTerminated)

// AsyncStage names the decisions of a parked call. Each such call has at least one.
const AsyncStage = "async"

// Turn is one spell of work on a parked call.
type Turn struct {
	*Parked
	Number int64
	Access *Access
	// Runnable is the version that the call was admitted to. Only End can do without one.
	Runnable    *Runnable
	CallbackURL string
	// Removal, if set, leaves the call's record without payloads.
	Removal Removal
	// Blameless keeps an ending that is not the skill's doing out of its health.
	Blameless bool
}

// Note adds a decision to the call's trace.
func (p *Parked) Note(now time.Time, format string, args ...any) {
	p.Trace.Decisions = append(p.Trace.Decisions, Decision{At: p.age(now), Stage: AsyncStage, Reason: fmt.Sprintf(format, args...)})
}

// age is never less than the time already spent, even by a clock that is behind the one that began the call.
func (p *Parked) age(now time.Time) time.Duration {
	return max(now.Sub(p.Result.StartedAt), p.Trace.Held+p.Worked)
}

// Reserve takes one of a skill's slots for a turn. So a call waits for room in the durable queue, and its time starts with its run.
func (g *Gateway) Reserve(ctx context.Context, parties Parties, m *manifest.Manifest, patience time.Duration) (release func(), ok bool) {
	slots := &g.trafficOf(parties.SkillID).slots
	w, ok := slots.take(parties.TeamID, concurrencyOf(m))
	if w != nil {
		ok = slots.await(ctx, w, patience)
	}
	began := time.Now()
	return func() { slots.release(parties.TeamID, time.Since(began)) }, ok
}

// Resume runs a turn for which a slot is reserved. It settles the call, unless the skill answers
// Pending: it then returns that reply, and leaves in the turn's Parked what must be stored.
func (g *Gateway) Resume(ctx context.Context, t *Turn) (pending *Reply, err error) {
	c := g.recall(t)
	interruptible := func(inner context.Context, c *call, next handler) error {
		inner, cancel := context.WithCancelCause(inner)
		defer cancel(nil)
		defer context.AfterFunc(ctx, func() { cancel(ErrInterrupted) })()
		err := next(inner, c)
		durable := c.target.Manifest.Durable()
		// A terminated run is left for its Parking to end, which records that it did not merely fail.
		cut := ctx.Err() != nil || durable && wasTerminated(inner)
		if cut && c.result.Outcome != Succeeded && c.result.Outcome != Refused && (c.result.Outcome != Pending || durable) {
			return ErrInterrupted
		}
		return err
	}
	stages := []stage{g.settle, g.timeTurn, g.checkInput, g.cache, g.provision, g.fallBack, g.deadline, interruptible, g.retry, g.breaker}
	if c.target.Manifest.Durable() {
		// Its steps have their own retries, breakers and fallbacks.
		stages = []stage{g.settle, g.timeTurn, g.provision, g.deadline, interruptible}
	}
	err = chain(g.run, stages...)(ctx, c)
	for _, event := range c.events {
		g.watcher(context.WithoutCancel(ctx), event)
	}
	if err != nil || c.result.Outcome != Pending {
		return nil, err
	}
	t.Trace, t.Marked, t.TaskID = c.trace, c.marked, c.last.TaskID
	return &c.last, nil
}

func (g *Gateway) timeTurn(ctx context.Context, c *call, next handler) error {
	began := time.Now()
	err := next(ctx, c)
	c.turn.Worked += time.Since(began)
	if c.target.Manifest.Durable() {
		c.ran = c.turn.Worked
	}
	if c.result.Outcome == Pending && c.result.Err != nil {
		// It was terminated as it answered.
		c.result.Outcome = Unknown
	}
	return err
}

// Complete settles a call with what its skill sent to the callback, as if its last attempt had replied so.
func (g *Gateway) Complete(ctx context.Context, t *Turn, reply Reply) error {
	return g.settle(ctx, g.recall(t), func(ctx context.Context, c *call) error {
		// If the secrets are gone, there are none to hide.
		c.environment, _ = c.access.Environment(ctx, c.target.Manifest)
		c.last, c.ran = c.environment.scrubReply(c.target.Classify(reply)), time.Since(c.began)
		if n := len(c.trace.Attempts); n > 0 {
			c.ran -= c.trace.Attempts[n-1].Start
		} else {
			c.ran = 0
		}
		if c.last.Outcome == Succeeded {
			c.answer(Succeeded, c.last.Data, nil)
			return nil
		}
		c.hideMarked(c.last.Data, c.target.Marks.Output, nil)
		c.end(c.last.Outcome, c.last.Err)
		return nil
	})
}

// End settles a call with an error, and runs nothing.
func (g *Gateway) End(ctx context.Context, t *Turn, outcome Outcome, why *fault.Error) error {
	return g.settle(ctx, g.recall(t), func(_ context.Context, c *call) error {
		c.end(outcome, why)
		return nil
	})
}

func (g *Gateway) recall(t *Turn) *call {
	c := &call{
		Request: t.Request, access: t.Access, parties: t.Hold.Parties, key: t.Hold.Key, hold: &t.Hold, turn: t,
		target: Target{Runnable: t.Runnable, Version: t.Result.Version, Price: t.Price},
		result: new(t.Result), trace: t.Trace, sampled: t.Sampled, marked: t.Marked,
		endUser: calls.HashEndUser(t.Hold.TeamID, t.Request.EndUser),
		began:   time.Now().Add(-t.age(g.clock.Now())),
	}
	c.result.Outcome = ""
	if t.CallbackToken != "" && len(c.marked) == 0 {
		c.marked = []string{t.CallbackToken}
	}
	return c
}

// later is nil unless the attempt may answer Pending.
func (c *call) later() *Later {
	if c.turn == nil || !c.target.Manifest.AnswersLater() {
		return nil
	}
	later := &Later{}
	if c.turn.CallbackToken != "" {
		later.CallbackURL, later.CallbackToken = c.turn.CallbackURL, c.turn.CallbackToken
	}
	return later
}

// closeTurn adds to a settlement what is particular to a parked call.
func (c *call) closeTurn(s *Settlement) {
	t := c.turn
	s.Turn, s.Waited, s.Blameless = t.Number, max(c.result.Duration-t.Worked, 0), t.Blameless
	if t.Removal != "" && s.Trace.Removed != HashesOnly {
		s.Trace.DropPayloads(t.Removal, c.endUser)
		s.MaskedErr = s.Trace.ErrorWithoutPayloads(s.MaskedErr)
	}
}
