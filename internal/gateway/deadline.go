package gateway

import (
	"context"
	"errors"
	"time"

	"skillyard/internal/fault"
)

// deadline lets a run finish after a hang-up, so that its outcome is known and its key can replay it.
// Only the time limit and the skill's owner can stop it.
func (g *Gateway) deadline(_ context.Context, c *call, next handler) error {
	ctx, cancel := context.WithTimeout(g.trafficOf(c.parties.SkillID).running(c.access.Terminations), c.timeout())
	defer cancel()
	err := next(ctx, c)
	switch outcome := c.result.Outcome; {
	case outcome == Succeeded || outcome == Refused:
	case wasTerminated(ctx):
		c.end(outcome, fault.New(fault.SkillDisabled, "The owner of %s ended its running calls.", c.access.Skill).Because(errTerminated))
	case ctx.Err() != nil && (outcome == Unknown || outcome == NotSent):
		c.end(outcome, TimedOut(c.access.Skill, c.timeout()))
	}
	return err
}

func (c *call) terminated() bool { return errors.Is(c.result.Err, errTerminated) }

// TimedOut is the error of a skill that used up its time.
func TimedOut(skill string, limit time.Duration) *fault.Error {
	return fault.New(fault.Timeout, "%s did not answer within its %d ms.", skill, limit.Milliseconds())
}
