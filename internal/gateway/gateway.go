// Package gateway is the pipeline that every call goes through, whatever transport it came by.
package gateway

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/calls"
	"skillyard/internal/clock"
	"skillyard/internal/limits"
	"skillyard/internal/lru"
	"skillyard/internal/manifest"
)

// Gateway checks, runs and meters calls. It decides in memory; Share reconciles it with other replicas.
type Gateway struct {
	// Mark signs a call's id. It is set before the first call.
	Mark func(callID uuid.UUID) string
	// Parking is set before the first call too. Without it, no call is answered "pending".
	Parking Parking

	meter    Meter
	runners  map[manifest.Kind]Runner
	clock    clock.Clock
	watcher  Watcher
	pipeline handler

	buckets  *lru.Cache[limits.BucketKey, *bucket]
	results  *lru.Cache[resultKey, keptResult]
	habits   *lru.Cache[habitKey, *habit]
	breakers sync.Map // of *breaker, by Content
	skills   sync.Map // of *traffic, by skill id
	sharing  sharing
	shadows  shadows
	waits    waits
	erasures atomic.Pointer[Erasures]
}

// Watcher hears when a breaker changes stage, after the call that moved it has been settled.
type Watcher func(context.Context, BreakerEvent)

// A handler leaves the call's outcome in its result. It returns an error only if there is no
// result to give, as when the database is away.
type handler func(ctx context.Context, c *call) error

// A stage wraps the stages after it.
type stage func(ctx context.Context, c *call, next handler) error

// New returns a gateway that runs each kind of skill with its runner.
func New(meter Meter, runners map[manifest.Kind]Runner, clk clock.Clock, watcher Watcher) *Gateway {
	g := &Gateway{meter: meter, runners: runners, clock: clk, watcher: watcher, buckets: newBuckets(), results: newResults(), habits: newHabits()}
	// The order of the stages, outermost first. Key, permission and subscription come before them.
	g.pipeline = chain(g.run,
		g.advise,        // cuts and hints are for this reader alone, so nothing stored has them
		g.replay,        // a repeated key gets its first answer, whatever has changed since
		g.shadow,        // after the settlement, and apart from everything that counts or charges
		g.settle,        // from here on every ending is recorded, and only a success is charged
		g.chooseVersion, // the version decides the limits, the schemas and the price
		g.limitRate,     // before any work that grows with the input
		g.checkInput,    // bad input costs nothing and never reaches a breaker
		g.park,          // a call that may be answered "pending" leaves here, with its hold; Resume lists its later stages
		g.cache,         // a hit is free, so it needs no budget
		g.provision,     // a missing secret is named before any money moves
		g.hold,          // the money and the key are committed before anything runs
		g.fallBack,      // outside the deadline, so that a call that timed out can still be answered
		g.deadline,      // one time limit for all attempts, which a hang-up no longer stops
		g.retry,
		g.breaker, // inside the retries, so that an open breaker ends them
		g.queue,   // innermost, so that a call that is backing off holds no slot
	)
	return g
}

// Call takes a request through the pipeline. A call that failed is a Result with Err set.
func (g *Gateway) Call(ctx context.Context, access *Access, request Request) (*Result, error) {
	if err := request.clean(); err != nil {
		return nil, err
	}
	now := g.clock.Now()
	c := &call{Request: request, access: access, parties: access.Parties, began: time.Now(), result: &Result{
		CallID: NewCallID(now), Skill: access.Skill, StartedAt: now,
		CallerID: access.CallerID, InvokedBy: access.CallerName, AuthorizedBy: access.Rule,
	}}
	if request.EndUser != "" {
		c.result.InvokedBy, c.endUser = request.EndUser, calls.HashEndUser(c.originTeam(), request.EndUser)
	}
	c.beginTrace()
	err := g.pipeline(ctx, c)
	for _, event := range c.events {
		g.watcher(context.WithoutCancel(ctx), event)
	}
	if err != nil {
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

// loadOrMake is sync.Map's LoadOrStore without making a value that is already there.
func loadOrMake[K comparable, V any](m *sync.Map, key K, fresh func() *V) *V {
	value, ok := m.Load(key)
	if !ok {
		value, _ = m.LoadOrStore(key, fresh())
	}
	return value.(*V)
}
