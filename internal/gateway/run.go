package gateway

import (
	"context"
	"time"
)

// run makes one attempt. It is the pipeline's innermost step.
func (g *Gateway) run(ctx context.Context, c *call) error {
	runner, ok := g.runners[c.target.Manifest.Kind]
	if !ok {
		c.end(NotSent, NoRunner(c.target.Manifest.Kind))
		return nil
	}
	began := time.Now()
	reply := runner.Run(ctx, Attempt{
		Program: &c.target.Program, CallID: c.result.CallID.String(), TraceID: c.result.TraceID, Traceparent: c.traceparent(len(c.trace.Attempts) + 1),
		Environment: c.environment, UserHash: c.endUser.String(), Input: c.Input, Nested: c.nested(len(c.trace.Attempts) + 1), Depth: len(c.ancestors()),
		Later: c.later(),
	})
	c.ran = time.Since(began)
	c.last = c.environment.scrubReply(c.target.Classify(reply))
	c.traceAttempt(began)
	if c.last.Outcome == Succeeded {
		c.answer(Succeeded, c.last.Data, c.last.Native)
		return nil
	}
	c.end(c.last.Outcome, c.last.Err)
	c.result.Native = c.last.Native
	return nil
}

func (c *call) traceAttempt(began time.Time) {
	attempt := AttemptTrace{Start: began.Sub(c.began), Took: c.ran, Network: c.last.Network, Blocked: c.last.Blocked}
	if c.last.Outcome == Pending {
		attempt.Outcome = Pending
	}
	if err := c.last.Err; err != nil {
		attempt.Outcome, attempt.Code, attempt.Message = c.last.Outcome, err.Code, err.Message
		// The log may repeat an answer that was not accepted.
		c.hideMarked(c.last.Data, c.target.Marks.Output, nil)
	}
	c.trace.Attempts = append(c.trace.Attempts, attempt)
	if c.last.Log != "" {
		c.trace.Log = c.last.Log
	}
}
