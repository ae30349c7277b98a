package invoking

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/toolset"
)

// LimitOf is what the actor is kept to, within what its team may call. It is nil for all but a limited agent.
func (s *Service) LimitOf(ctx context.Context, actor authz.Actor) (*toolset.Limit, error) {
	if actor.AgentID == 0 {
		return nil, nil
	}
	return s.limits.Get(actor.AgentID, func() (*toolset.Limit, error) { return toolset.LimitOf(s.DB.Read(ctx), actor.AgentID) })
}

func (s *Service) checkLimit(ctx context.Context, actor authz.Actor, listing *catalog.Listing) error {
	limit, err := s.LimitOf(ctx, actor)
	if err != nil || limit.Allows(listing.ID) {
		return err
	}
	return fault.New(fault.Forbidden, "This agent is limited to some skills, and %s is not among them. An owner or maintainer of %s can add it in the agent's settings.",
		listing.Name, actor.Teams[0].Name)
}
