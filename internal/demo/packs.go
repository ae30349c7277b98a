package demo

import (
	"context"

	appteams "skillyard/internal/app/teams"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
)

// packSkills keeps the help desk's agent to a pack of all that it uses.
func packSkills(s *story) {
	desk, name := agents[0], "after-sales"
	var skills []string
	for _, h := range desk.habits {
		skills = append(skills, h.skill)
	}
	s.on(20, maintainerOf(desk.team), func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Teams.CreatePack(ctx, actor, desk.team, appteams.PackChanges{Name: &name, Description: new("For answering customers (demo)."), Skills: &skills})
		return err
	})
	s.on(20, maintainerOf(desk.team), func(ctx context.Context, actor authz.Actor) error {
		found, err := s.app.Teams.Agents(ctx, actor, desk.team, paging.Request{})
		for _, a := range found.Items {
			if a.Name == desk.name {
				_, err = s.app.Teams.ConfigureAgent(ctx, actor, desk.team, a.ID, appteams.AgentChanges{Packs: &[]string{name}})
			}
		}
		return err
	})
}
