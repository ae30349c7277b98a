package attention

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// ExpiringKeys lists the agents' keys that the actor should rotate.
func (s *Service) ExpiringKeys(ctx context.Context, actor authz.Actor) ([]query.ExpiringKey, error) {
	return query.ExpiringKeys(s.DB.Read(ctx), s.ownTeams(actor, authz.ManageAgents), s.Clock.Now())
}
