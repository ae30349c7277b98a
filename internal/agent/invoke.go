package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v4"

	"skillyard/internal/agent/retry"
	"skillyard/internal/client"
	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

var gatewayRetries = retry.Policy{Tries: 3, LongestWait: 10 * time.Second}

// perform changes nothing but c, so that calls can run side by side.
func (r *run) perform(ctx context.Context, c *call) {
	if c.CallID == "" {
		r.invoke(ctx, c)
	} else {
		c.Status = statusPending
	}
	if c.Status == statusPending {
		r.await(ctx, c)
	}
}

// invoke asks for the version that was quoted, so that the quote and the schema hold.
func (r *run) invoke(ctx context.Context, c *call) {
	invocation := client.Invocation{
		Input: c.Input, Version: c.tool.Version, IdempotencyKey: c.key, Traceparent: r.traceparent,
		Task: text.Clip(r.task, maxTaskChars), UserID: r.UserID, Purpose: r.Purpose, ConsentID: r.ConsentID,
	}
	reply, err := retry.Do(ctx, gatewayRetries, func() (client.Reply[client.Result], error) {
		if ctx.Err() != nil {
			return client.Reply[client.Result]{}, ctx.Err()
		}
		reply, err := r.Server.Invoke(ctx, c.Skill, invocation)
		refusal, refused := errors.AsType[*client.Error](err)
		switch {
		case err == nil:
		case refused && refusal.Code == fault.RateLimited && refusal.RetryAfter > 0:
			err = retry.After(refusal.RetryAfter, err)
		case !refused || refusal.Metadata.CallID == "" && (refusal.Code == fault.Internal || refusal.Code == fault.Unavailable):
			// It may have run. The key makes it safe to send again.
			c.unseen, err = true, retry.After(0, err)
		}
		return reply, err
	})
	if refusal, refused := errors.AsType[*client.Error](err); refused {
		// A refusal says nothing of an earlier try whose reply was lost.
		lost := c.unseen
		c.read(refusal.Raw)
		c.unseen = c.unseen || lost
	} else if err != nil {
		c.Outcome = failure(fault.Unavailable, "The call's outcome is not known: %v", err)
	} else {
		c.read(reply.Raw)
	}
}

// await polls, which is free, and rides out a restart of the server.
func (r *run) await(ctx context.Context, c *call) {
	ctx, cancel := context.WithTimeout(ctx, r.Limits.Wait)
	defer cancel()
	pace := backoff.NewExponentialBackOff(backoff.WithInitialInterval(100*time.Millisecond), backoff.WithMaxInterval(3*time.Second), backoff.WithMaxElapsedTime(0))
	err := backoff.Retry(func() error {
		reply, err := r.Server.Call(ctx, c.CallID)
		if err != nil {
			return err
		}
		if c.read(reply.Raw); c.Status == statusPending {
			return errors.New(statusPending)
		}
		return nil
	}, backoff.WithContext(pace, ctx))
	if err != nil {
		c.Hints = append(c.Hints, fmt.Sprintf("Call %s has not ended, and goes on. The same call again waits for it, and starts no other.", c.CallID))
	}
}

// read takes in a result or an error of the API. What cannot be read stays unseen, and so stays reserved.
func (c *call) read(raw json.RawMessage) {
	var result struct {
		Outcome
		Metadata struct {
			client.Metadata
			Cost  money.Amount `json:"cost"`
			Hints []string     `json:"hints"`
		} `json:"metadata"`
	}
	if err := json.Unmarshal(raw, &result); err != nil || result.Status == "" {
		c.Outcome, c.unseen = failure(fault.Unavailable, "The server's answer is not a result."), true
		return
	}
	m := result.Metadata
	c.Outcome, c.unseen = result.Outcome, result.Status == statusPending
	c.Hints, c.CallID, c.TraceID, c.DurationMS = m.Hints, m.CallID, m.TraceID, m.DurationMS
	if !c.unseen {
		c.Cost = m.Cost
	}
}
