package gateway

import (
	"context"
	"time"

	"skillyard/internal/fault"
)

// settle commits the charge and the call's record before the caller hears anything.
func (g *Gateway) settle(ctx context.Context, c *call, next handler) error {
	if err := next(ctx, c); err != nil || c.handedOver || c.result.Outcome == Pending {
		return err
	}
	c.result.Duration = time.Since(c.began)
	if c.result.Outcome == Succeeded {
		c.result.Units, c.result.Cost = c.target.Price.Charge(c.ran, c.last.Units)
	}
	if c.result.Err == nil && c.target.Manifest.Security.MarkResults {
		c.result.Mark = g.Mark(c.result.CallID)
	}
	maskedErr := c.endTrace(ctx)
	s := &Settlement{Parties: c.parties, Hold: c.hold, Result: c.result, Trace: c.trace, EndUser: c.endUser, MaskedErr: maskedErr, Cause: c.cause}
	if c.turn != nil {
		c.closeTurn(s)
	}
	s.Slow = len(c.trace.Attempts) > 0 && c.target.Runnable != nil && s.Took() > c.target.Manifest.SlowAfter()
	err := g.meter.Settle(context.WithoutCancel(ctx), s)
	if err != nil && len(c.trace.Attempts) > 0 {
		// "Try again" would be wrong: the skill has run.
		return fault.New(fault.Unavailable, "%s ran, but the database went away before call %s could be recorded. "+
			"Read that call before you repeat it; it is charged only if it shows as a success.", c.access.Skill, c.result.CallID).Because(err)
	}
	return err
}
