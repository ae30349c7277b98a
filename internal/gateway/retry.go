package gateway

import (
	"context"
	"math/rand/v2"
	"time"
)

const maxBackOff = 30 * time.Second

// retry runs the skill again while that is safe, could help, and fits in the deadline.
func (g *Gateway) retry(ctx context.Context, c *call, next handler) error {
	limits := c.target.Manifest.Limits
	for retries := 0; ; retries++ {
		before, attempts := *c.result, len(c.trace.Attempts)
		if err := next(ctx, c); err != nil {
			return err
		}
		if len(c.trace.Attempts) == attempts {
			// The breaker or the queue turned it away. What the skill itself last did says more.
			if retries > 0 {
				c.end(before.Outcome, before.Err)
			}
			return nil
		}
		if retries == limits.MaxRetries || ctx.Err() != nil || !c.waitToRetry(ctx, retries+1) {
			return nil
		}
	}
}

func (c *call) waitToRetry(ctx context.Context, retry int) bool {
	limits, outcome := c.target.Manifest.Limits, c.result.Outcome
	wait := backOff(time.Duration(limits.RetryBackoffMS)*time.Millisecond, retry)
	why := "back-off"
	if c.last.RetryAfter > wait {
		wait, why = c.last.RetryAfter, "Retry-After"
	}
	deadline, _ := ctx.Deadline()
	switch {
	case outcome == Unknown && !limits.Idempotent:
		c.decide("retry", "Not retried: the skill may have done its work, and it is not idempotent.")
		return false
	case !outcome.Retryable(limits.Idempotent):
		return false
	case c.stage == Open:
		c.decide("retry", "Not retried: the breaker is open.")
		return false
	case wait >= time.Until(deadline):
		c.decide("retry", "Not retried: the %s of %s would pass the deadline.", why, wait.Round(time.Millisecond))
		return false
	}
	c.decide("retry", "Retry %d of %d, after a %s of %s.", retry, limits.MaxRetries, why, wait.Round(time.Millisecond))
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

// backOff doubles with each retry, and adds up to half again so that callers who failed together spread out.
func backOff(base time.Duration, retry int) time.Duration {
	wait := min(base<<(retry-1), max(base, maxBackOff))
	return wait + rand.N(wait/2+1)
}
