package gateway

import (
	"context"
	"time"

	"skillyard/internal/fault"
)

// BreakerEvent is a change of a breaker's stage.
type BreakerEvent struct {
	SkillID, VersionID int64
	At                 time.Time
	From, To           Stage
	Reason             string
}

// breaker stops calling a version that keeps failing, and lets trial calls find out when it is well.
func (g *Gateway) breaker(ctx context.Context, c *call, next handler) error {
	circuit := loadOrMake(&g.breakers, c.target.Content(), func() *circuit { return newCircuit(c.target.Manifest.Breaker) })
	circuit.tune(c.target.Manifest.Breaker)
	now := g.clock.Now()
	pass, wait, moved := circuit.enter(now)
	c.saw(moved, now)
	if wait > 0 {
		refusal := fault.New(fault.CircuitOpen, "%s %s keeps failing, so it is being left alone. Try again in %s.", c.access.Skill, c.target.Version, wholeSeconds(wait))
		refusal.RetryAfter = wholeSeconds(wait)
		c.decide("breaker", "Not run: the breaker is %s.", c.stage.Words())
		c.end(NotSent, refusal)
		return nil
	}
	verdict := neither
	// Deferred, so that a panic cannot keep a trial's place for ever.
	defer func() {
		now := g.clock.Now()
		moved := circuit.leave(pass, verdict, now)
		if moved.turns() {
			g.sharing.turns.Store(c.target.Content(), circuit)
		}
		c.saw(moved, now)
	}()
	attempts := len(c.trace.Attempts)
	err := next(ctx, c)
	switch outcome := c.result.Outcome; {
	case len(c.trace.Attempts) == attempts || wasTerminated(ctx):
	case outcome == Succeeded || outcome == Pending:
		verdict = well
	case ctx.Err() != nil && (c.hurried || c.timeout() < c.target.Manifest.Limits.Timeout()):
		// Or other callers could open a healthy skill's breaker, by crowding it or by giving it too little time.
		c.decide("breaker", "Not counted: the skill was not given its whole timeout.")
	case outcome.Unhealthy():
		verdict = unwell
	}
	return err
}

func (c *call) saw(m move, now time.Time) {
	if c.stage = m.to; m.reason == "" {
		return
	}
	c.decide("breaker", "Now %s: %s", m.to.Words(), m.reason)
	if m.noteworthy {
		c.events = append(c.events, BreakerEvent{c.parties.SkillID, c.parties.VersionID, now, m.from, m.to, m.reason})
	}
}

// BreakerStage is the stage that a call to a version would find on this replica.
func (g *Gateway) BreakerStage(content Content) Stage {
	found, ok := g.breakers.Load(content)
	if !ok {
		return Closed
	}
	return found.(*circuit).stageAt(g.clock.Now())
}
