package gateway

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/lru"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
)

const (
	cacheBytes = 32 << 20
	// One result may take this share of the cache, so that a few large ones cannot empty it.
	maxCachedResult = cacheBytes / 32
	// entryBytes is roughly what an entry takes beyond its result.
	entryBytes = 320
	// maxStaleness bounds the age of a result that stands in for a failing skill.
	maxStaleness = 24 * time.Hour
)

// resultKey keeps each team's and each end user's results apart.
type resultKey struct {
	Content
	teamID  int64
	endUser calls.EndUser
	input   [sha256.Size]byte
}

type keptResult struct {
	data, native json.RawMessage
	began, at    time.Time
	class        manifest.Classification
}

func newResults() *lru.Cache[resultKey, keptResult] {
	return lru.Weighed(cacheBytes, func(_ resultKey, kept keptResult) int {
		return entryBytes + len(kept.data) + len(kept.native)
	})
}

// resultKey comes after checkInput, which has put the input in a canonical form.
func (c *call) resultKey() resultKey {
	return resultKey{c.target.Content(), c.originTeam(), c.endUser, sha256.Sum256(c.Input)}
}

// cache answers from a fresh result if the skill allows it. It also keeps results for fallBack.
func (g *Gateway) cache(ctx context.Context, c *call, next handler) error {
	m := c.target.Manifest
	lifetime := time.Duration(m.Limits.CacheTTLSec) * time.Second
	if lifetime == 0 && m.Fallback.Strategy != manifest.ReturnCached {
		return next(ctx, c)
	}
	key := c.resultKey()
	if kept, age, ok := g.kept(key, lifetime); ok {
		c.decide("cache", "Hit: a result from %s ago.", age)
		c.target.Price = money.Price{}
		// The hold is for no money, but still claims the idempotency key.
		return g.hold(ctx, c, func(context.Context, *call) error {
			c.answer(Cached, kept.data, kept.native)
			return nil
		})
	}
	if lifetime > 0 {
		c.decide("cache", "Miss: no result younger than %s.", lifetime)
	}
	err := next(ctx, c)
	if r := c.result; err == nil && r.Outcome == Succeeded && len(r.Data)+len(r.Native) <= maxCachedResult && !g.erased(c.endUser, r.StartedAt) {
		// Copied, so that what is weighed is all that is kept.
		g.results.Set(key, keptResult{bytes.Clone(r.Data), bytes.Clone(r.Native), r.StartedAt, g.clock.Now(), c.classification()})
	}
	return err
}

func (g *Gateway) kept(key resultKey, maxAge time.Duration) (kept keptResult, age time.Duration, ok bool) {
	kept, ok = g.results.Get(key)
	age = g.clock.Now().Sub(kept.at)
	if kept.class == manifest.Restricted {
		maxAge = min(maxAge, RestrictedLifetime)
	}
	return kept, age.Round(time.Second), ok && age < maxAge && !g.erased(key.endUser, kept.began)
}
