package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/limits"
	"skillyard/internal/lru"
	"skillyard/internal/manifest"
)

const maxBuckets = 200_000

// bucket is a token bucket, kept as the Unix microsecond at which it is full again. In that form what replicas
// spend adds up, and calls that they let through together beyond the burst are a debt that later calls wait for.
type bucket struct {
	mu     sync.Mutex
	fullAt int64
	// untold is the refill that this replica has spent since its last exchange.
	untold int64
}

func newBuckets() *lru.Cache[limits.BucketKey, *bucket] {
	return lru.New[limits.BucketKey, *bucket](maxBuckets)
}

func (g *Gateway) bucketOf(key limits.BucketKey) *bucket {
	return g.buckets.GetOrMake(key, func() *bucket { return &bucket{} })
}

// take takes a token, unless it returns a time to wait. first is true if the bucket had nothing to tell before.
func (b *bucket) take(limit manifest.RateLimit, now int64) (wait time.Duration, first bool) {
	token := max(1, int64(limit.PerSeconds)*1e6/int64(limit.Calls))
	b.mu.Lock()
	defer b.mu.Unlock()
	missing := max(0, b.fullAt-now) + token
	if over := float64(missing) - float64(limit.Burst)*float64(token); over > 0 {
		return time.Duration(over) * time.Microsecond, false
	}
	b.fullAt, b.untold = now+missing, b.untold+token
	return 0, b.untold == token
}

func (b *bucket) tell(key limits.BucketKey) limits.Bucket {
	b.mu.Lock()
	defer b.mu.Unlock()
	told := limits.Bucket{BucketKey: key, FullAt: b.fullAt, Spent: b.untold}
	b.untold = 0
	return told
}

func (b *bucket) hear(fullAt int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fullAt = max(b.fullAt, fullAt+b.untold)
}

var errAtLimit = errors.New("the skill is at its limit")

// TurnedAway reports whether the skill's own rate or concurrency limit kept it from running.
// A RATE_LIMITED that it relays from a child is not that, since it may have done some of its work.
func (r *Result) TurnedAway() bool { return r.Err != nil && errors.Is(r.Err, errAtLimit) }

// limitRate gives each calling team a token bucket.
func (g *Gateway) limitRate(ctx context.Context, c *call, next handler) error {
	limit := c.target.Manifest.Limits.Rate
	if limit.Calls == 0 {
		return next(ctx, c)
	}
	key := limits.BucketKey{TeamID: c.parties.TeamID, SkillID: c.parties.SkillID, RateLimit: limit}
	bucket := g.bucketOf(key)
	wait, first := bucket.take(limit, g.clock.Now().UnixMicro())
	if first {
		g.sharing.buckets.Store(key, bucket)
	}
	if wait == 0 {
		return next(ctx, c)
	}
	wait = wholeSeconds(wait)
	refusal := fault.New(fault.RateLimited, "%s allows each team %d calls in %s. Try again in %s.", c.access.Skill, limit.Calls, periodOf(limit), wait).Because(errAtLimit)
	refusal.RetryAfter = wait
	c.decide("rate", "Refused: the team has used its burst of %d.", limit.Burst)
	return c.reject(refusal)
}

func periodOf(limit manifest.RateLimit) string {
	if word, ok := map[int]string{1: "a second", 60: "a minute", 3600: "an hour", 86400: "a day"}[limit.PerSeconds]; ok {
		return word
	}
	return (time.Duration(limit.PerSeconds) * time.Second).String()
}

// wholeSeconds rounds a wait up, as Retry-After must.
func wholeSeconds(d time.Duration) time.Duration {
	return max(time.Second, (d + time.Second - 1).Truncate(time.Second))
}
