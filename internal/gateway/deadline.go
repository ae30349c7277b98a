package gateway

import (
	"context"
	"errors"

	"skillyard/internal/fault"
)

// deadline lets a run finish after a hang-up, so that its outcome is known and its key can replay it.
// Only the time limit and the skill's owner can stop it.
func (g *Gateway) deadline(_ context.Context, c *call, next handler) error {
	ctx, cancel := context.WithTimeout(g.trafficOf(c.parties.SkillID).running(c.access.Terminations), c.timeout())
	defer cancel()
	err := next(ctx, c)
	switch outcome := c.result.Outcome; {
	case ctx.Err() == nil || outcome != Unknown && outcome != NotSent:
	case wasTerminated(ctx):
		c.end(outcome, fault.New(fault.SkillDisabled, "The owner of %s ended its running calls.", c.access.Skill).Because(errTerminated))
	default:
		c.end(outcome, fault.New(fault.Timeout, "%s did not answer within its %d ms.", c.access.Skill, c.timeout().Milliseconds()))
	}
	return err
}

func (c *call) terminated() bool { return errors.Is(c.result.Err, errTerminated) }
