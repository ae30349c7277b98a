package gateway

import (
	"context"
	"errors"
	"fmt"
	"time"

	"skillyard/internal/fault"
)

// deadline lets a run finish after a hang-up, so that its outcome is known and its key can replay it.
// Only the time limit, the skill's owner and the end of a skill that waits for it can stop it.
func (g *Gateway) deadline(outer context.Context, c *call, next handler) error {
	limit := c.timeout()
	if len(c.ancestors()) > 0 {
		limit = min(limit, timeLeft(outer))
	}
	ctx, cancel := context.WithTimeout(g.trafficOf(c.parties.SkillID).running(c.access.Terminations), limit)
	defer cancel()
	if len(c.ancestors()) > 0 {
		var release func()
		ctx, release = endWithParent(ctx, outer)
		defer release()
	}
	err := next(ctx, c)
	switch outcome := c.result.Outcome; {
	case outcome == Succeeded || outcome == Refused:
	case errors.Is(context.Cause(ctx), errParentEnded):
		c.end(outcome, fault.New(fault.Unavailable, "%s was stopped, because the call that it ran for had ended.", c.access.Skill).Because(errParentEnded))
	case wasTerminated(ctx):
		c.end(outcome, fault.New(fault.SkillDisabled, "The owner of %s ended its running calls.", c.access.Skill).Because(errTerminated))
	case ctx.Err() != nil && (outcome == Unknown || outcome == NotSent):
		c.end(outcome, c.last.Overdue(c.access.Skill, c.timeout()))
	}
	return err
}

// errParentEnded is a termination, so that it is not retried, counted by a breaker or answered by a fallback.
var errParentEnded = fmt.Errorf("its parent ended: %w", errTerminated)

// endWithParent leaves a parent's deadline to the child's own time limit, which is no later.
func endWithParent(own, parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(own)
	stop := context.AfterFunc(parent, func() {
		if errors.Is(parent.Err(), context.Canceled) {
			cancel(errParentEnded)
		}
	})
	return ctx, func() { stop(); cancel(nil) }
}

func (c *call) terminated() bool { return errors.Is(c.result.Err, errTerminated) }

// TimedOut is the error of a skill that used up its time.
func TimedOut(skill string, limit time.Duration) *fault.Error {
	return fault.New(fault.Timeout, "%s did not answer within its %d ms.", skill, limit.Milliseconds())
}
