package demo

import (
	"context"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
)

// setTerms subscribes one team to a whole category, and keeps one skill to its own team.
func setTerms(s *story) {
	s.on(30, maintainerOf(support), func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Marketplace.Subscribe(ctx, actor, support, marketplace.Request{Category: "data", Ceiling: "0.10", Reason: "For checking exports (demo)."})
		return err
	})
	s.on(1, maintainerOf(payments), func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Marketplace.SetAccess(ctx, actor, "split_amount", marketplace.AccessChange{Visibility: catalog.ToOwnTeam})
		return err
	})
}
