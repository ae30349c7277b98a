package gateway

import (
	"context"
	"errors"
	"time"

	"skillyard/internal/fault"
)

func (g *Gateway) hold(ctx context.Context, c *call, next handler) error {
	if c.turn != nil {
		// It was held when it was parked.
		return next(ctx, c)
	}
	if amount := c.target.Price.Ceiling(); amount > 0 || c.key != nil {
		longest := c.timeout()
		if len(c.backups()) > 0 {
			longest *= 2
		}
		hold := &Hold{
			CallID: c.result.CallID, Parties: c.parties, SubscriptionID: c.access.SubscriptionID, Amount: amount, Key: c.key,
			StartedAt: c.result.StartedAt, Deadline: g.clock.Now().Add(longest),
		}
		// A hang-up must not leave us unsure whether the hold was made.
		if err := g.meter.Hold(context.WithoutCancel(ctx), hold); errors.Is(err, ErrKeyTaken) {
			return err
		} else if err != nil {
			return c.reject(err)
		}
		c.hold, c.trace.Held = hold, time.Since(c.began)
	}
	if ctx.Err() != nil {
		return c.reject(fault.New(fault.InvalidRequest, "The caller hung up before the skill ran."))
	}
	return next(ctx, c)
}
