package invoking

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
)

// unmadeAgent stands for an agent that has no id yet.
const unmadeAgent = -1

// PreviewForAgents is the version and price that a new agent of the team would get, or why it would be
// refused. The team is zero if the actor may not ask for it.
func (s *Service) PreviewForAgents(ctx context.Context, actor authz.Actor, slug, skill, version string) (identity.Team, gateway.Target, error) {
	team, err := s.TeamFor(ctx, actor, authz.Call, slug)
	if err != nil {
		return identity.Team{}, gateway.Target{}, err
	}
	agent := authz.Actor{AgentID: unmadeAgent, Teams: []authz.Seat{{TeamID: team.ID, Slug: team.Slug, Name: team.Name, Role: authz.AgentRole}}}
	_, target, err := s.Preview(ctx, agent, "", skill, version)
	return team, target, err
}
