package privacy

import (
	"context"
	"time"

	"skillyard/internal/manifest"
)

// Outlived reports whether the payloads of a call begun at that time are past their retention. Expire
// goes through calls in the order in which they began, so it does not come back for one that ends late.
func (s *Service) Outlived(ctx context.Context, class manifest.Classification, began time.Time) (bool, error) {
	now := s.Clock.Now()
	if now.Sub(began) < 24*time.Hour {
		return false, nil
	}
	rules, err := readRules(s.DB.Read(ctx))
	for _, r := range rules {
		if r.Classification == class {
			return began.Before(r.oldest(now)), nil
		}
	}
	return false, err
}
