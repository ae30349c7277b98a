package invoking

import (
	"context"
	"time"

	"skillyard/internal/limits"
)

// ShareEvery is how often a replica reconciles its rate limits and breakers with the others'.
const ShareEvery = 200 * time.Millisecond

// ShareLimits tells the other replicas what this one's calls did to rate limits and breakers, and takes up what theirs did.
func (s *Service) ShareLimits(ctx context.Context) error {
	return s.gateway.Share(func(told limits.News, seen time.Time) (limits.News, time.Time, error) {
		return limits.Exchange(ctx, s.DB, told, seen)
	})
}

// DeleteOldLimits removes what the replicas need no longer agree on.
func (s *Service) DeleteOldLimits(ctx context.Context) error {
	return limits.DeleteOld(ctx, s.DB, s.Clock.Now())
}
