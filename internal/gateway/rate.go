package gateway

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"skillyard/internal/fault"
	"skillyard/internal/lru"
	"skillyard/internal/manifest"
)

const maxBuckets = 200_000

// bucketKey leaves the version out, so that a canary with the same limit does not double it.
type bucketKey struct {
	teamID, skillID int64
	limit           manifest.RateLimit
}

func newBuckets() *lru.Cache[bucketKey, *rate.Limiter] {
	return lru.New[bucketKey, *rate.Limiter](maxBuckets)
}

// limitRate gives each calling team a token bucket.
func (g *Gateway) limitRate(ctx context.Context, c *call, next handler) error {
	limit := c.target.Manifest.Limits.Rate
	if limit.Calls == 0 {
		return next(ctx, c)
	}
	bucket := g.buckets.GetOrMake(bucketKey{c.parties.TeamID, c.parties.SkillID, limit}, func() *rate.Limiter {
		return rate.NewLimiter(rate.Limit(limit.Calls)/rate.Limit(limit.PerSeconds), limit.Burst)
	})
	now := g.clock.Now()
	if bucket.AllowN(now, 1) {
		return next(ctx, c)
	}
	wait := wholeSeconds(time.Duration((1 - bucket.TokensAt(now)) / float64(bucket.Limit()) * float64(time.Second)))
	refusal := fault.New(fault.RateLimited, "%s allows each team %d calls in %s. Try again in %s.", c.access.Skill, limit.Calls, periodOf(limit), wait)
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
