package gateway

import (
	"context"

	"skillyard/internal/fault"
)

// deadline lets a run finish after a hang-up, so that its outcome is known and its key can replay it.
func (g *Gateway) deadline(ctx context.Context, c *call, next handler) error {
	limits := c.target.Manifest.Limits
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.Timeout())
	defer cancel()
	err := next(ctx, c)
	if outcome := c.result.Outcome; ctx.Err() != nil && (outcome == Unknown || outcome == NotSent) {
		c.end(outcome, fault.New(fault.Timeout, "%s did not answer within its %d ms.", c.access.Skill, limits.TimeoutMS))
	}
	return err
}
