package gateway

import (
	"context"
	"time"
)

// settle commits the charge and the call's record before the caller hears anything.
func (g *Gateway) settle(ctx context.Context, c *call, next handler) error {
	began := time.Now()
	if err := next(ctx, c); err != nil {
		return err
	}
	c.result.Duration = time.Since(began)
	if c.result.Outcome == Succeeded {
		c.result.Units, c.result.Cost = c.target.Price.Charge(c.ran, c.reported)
	}
	return g.meter.Settle(context.WithoutCancel(ctx), &Settlement{Parties: c.parties, Hold: c.hold, Result: c.result, Trace: c.trace})
}
