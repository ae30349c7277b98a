// Package gateway is the pipeline that every call goes through, whatever transport it came by.
package gateway

import (
	"context"
	"encoding/hex"
	"slices"

	"skillyard/internal/clock"
	"skillyard/internal/manifest"
)

// Gateway checks, runs and meters calls.
type Gateway struct {
	meter    Meter
	runners  map[manifest.Kind]Runner
	clock    clock.Clock
	pipeline handler
}

// A handler leaves the call's outcome in its result. It returns an error only if there is no
// result to give, as when the database is away.
type handler func(ctx context.Context, c *call) error

// A stage wraps the stages after it.
type stage func(ctx context.Context, c *call, next handler) error

// New returns a gateway that runs each kind of skill with its runner.
func New(meter Meter, runners map[manifest.Kind]Runner, clk clock.Clock) *Gateway {
	g := &Gateway{meter: meter, runners: runners, clock: clk}
	// The order of the stages, outermost first. Key, permission and subscription come before them.
	g.pipeline = chain(g.run,
		g.replay,        // a repeated key gets its first answer, whatever has changed since
		g.settle,        // from here on every ending is recorded, and only a success is charged
		g.chooseVersion, // the version decides the schemas and the price
		g.checkInput,    // bad input costs nothing and never reaches the skill
		g.hold,          // the money and the key are committed before anything runs
		g.deadline,      // one time limit for the run, which a hang-up no longer stops
	)
	return g
}

// Call takes a request through the pipeline. A call that failed is a Result with Err set.
func (g *Gateway) Call(ctx context.Context, access *Access, request Request) (*Result, error) {
	if err := request.clean(); err != nil {
		return nil, err
	}
	now := g.clock.Now()
	id := NewCallID(now)
	c := &call{Request: request, access: access, parties: access.Parties, result: &Result{
		CallID: id, TraceID: hex.EncodeToString(id[:]), Skill: access.Skill, StartedAt: now,
		CallerID: access.CallerID, InvokedBy: access.CallerName, AuthorizedBy: access.Rule,
	}}
	if request.EndUser != "" {
		c.result.InvokedBy = request.EndUser
	}
	c.trace = Trace{Task: request.Task, EndUser: request.EndUser, Purpose: request.Purpose, ConsentID: request.ConsentID}
	if err := g.pipeline(ctx, c); err != nil {
		return nil, err
	}
	return c.result, nil
}

func chain(last handler, stages ...stage) handler {
	for _, s := range slices.Backward(stages) {
		next := last
		last = func(ctx context.Context, c *call) error { return s(ctx, c, next) }
	}
	return last
}
