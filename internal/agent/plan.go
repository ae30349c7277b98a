package agent

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"skillyard/internal/agent/chat"
	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

const (
	maxCallsInRound = 16
	maxCallsAtOnce  = 4
)

// call is a step and what it takes to make it. Until it has been made, it has no Status.
type call struct {
	Step
	tool tool
	key  string
	// reserved is its part of the run's Unsettled.
	reserved money.Amount
	// unseen is set while the call may yet be charged.
	unseen bool
}

func (c *call) identity() string { return c.Skill + " " + string(c.Input) }

// plan answers at once the requests that cannot be sent.
func (r *run) plan(requests []chat.ToolCall) []*call {
	calls := make([]*call, len(requests))
	for i, request := range requests {
		c := &call{Step: Step{Round: r.Rounds, Skill: text.Clip(request.Function.Name, 100)}, key: "agent-" + rand.Text()}
		calls[i] = c
		var known bool
		if c.tool, known = r.offered[request.Function.Name]; !known {
			c.Outcome = failure(fault.NotFound, "No tool named %q was offered. These were: %s.", c.Skill, nameList(slices.Sorted(maps.Keys(r.offered))))
			continue
		}
		c.Skill, c.Version = c.tool.Skill, c.tool.Version
		var err error
		if c.Input, err = request.Function.Arguments.Object(); err != nil {
			c.Outcome = failure(fault.InvalidInput, "The arguments must be one JSON object: %v. They were: %s", err, text.Clip(string(request.Function.Arguments), 200))
		} else if i >= maxCallsInRound {
			c.Outcome = failure(fault.TooLarge, "A round makes at most %d calls. Ask for this one again.", maxCallsInRound)
		} else {
			r.takeOver(c)
		}
	}
	return calls
}

// takeOver makes a repeat of a call whose end was not seen go on with that call, and not start another.
func (r *run) takeOver(c *call) {
	if earlier := r.open[c.identity()]; len(earlier) > 0 {
		first := earlier[0]
		r.open[c.identity()] = earlier[1:]
		c.key, c.tool, c.Version, c.reserved, c.unseen = first.key, first.tool, first.Version, first.reserved, true
		if first.Status == statusPending {
			c.CallID, c.TraceID = first.CallID, first.TraceID
		}
	}
}

// callAll makes the calls in waves. A wave is as many as fit the spending limit at their highest
// prices, so no order of finishing can pass it, and what they leave unspent is there for the next.
func (r *run) callAll(ctx context.Context, calls []*call) error {
	for len(calls) > 0 {
		fit := r.reserve(calls)
		if fit == 0 {
			return r.stopAtLimit(calls)
		}
		var wave errgroup.Group
		wave.SetLimit(maxCallsAtOnce)
		for _, c := range calls[:fit] {
			if c.Status == "" {
				wave.Go(func() error { r.perform(ctx, c); return nil })
			}
		}
		_ = wave.Wait()
		for _, c := range calls[:fit] {
			r.settle(c)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		calls = calls[fit:]
	}
	return nil
}

// reserve returns how many of the calls, from the first, fit.
func (r *run) reserve(calls []*call) int {
	for i, c := range calls {
		if c.Status != "" || c.unseen {
			continue
		}
		if price := c.tool.MaxCost; price > 0 && price > r.left() {
			return i
		}
		c.reserved = c.tool.MaxCost
		r.Unsettled += c.reserved
	}
	return len(calls)
}

func (r *run) left() money.Amount { return max(0, r.Limits.Spend-r.Cost-r.Unsettled) }

func (r *run) settle(c *call) {
	if c.unseen {
		r.open[c.identity()] = append(r.open[c.identity()], c)
	} else {
		r.Unsettled -= c.reserved
		r.Cost += c.Cost
	}
	r.record(c)
}

func (r *run) record(c *call) {
	r.Steps = append(r.Steps, c.Step)
	r.Observer.Called(c.Step)
}

func (r *run) stopAtLimit(calls []*call) error {
	for _, c := range calls {
		if c.Status == "" {
			c.Outcome = failure(SpendLimit, "It was not called.")
		}
		r.record(c)
	}
	return fault.New(SpendLimit, "A call of %s can cost %s, and %s is left of the limit of %s. Raise --max-spend to go further.",
		calls[0].Skill, calls[0].tool.MaxCost, r.left(), r.Limits.Spend)
}
