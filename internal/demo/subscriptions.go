package demo

import (
	"context"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/identity"
	"skillyard/internal/subscription"
)

// subscribeTeams gives each team what its agents use, and leaves one request for Demo Owner to decide.
func subscribeTeams(s *story) {
	for _, a := range agents {
		for _, h := range a.habits {
			if offerings[h.skill].team == a.team {
				continue
			}
			s.subscribe(h.since, a.team, h.skill, "For the agent "+a.name+".")
			if s.skills[h.skill].Manifest.Security.Classification.Sensitive() {
				s.approve(h.since, a.team, h.skill)
			}
		}
	}
	s.subscribe(days-1, growth, "redact_personal_data", "To mask survey answers before we share them (demo).")
}

func (s *story) subscribe(day int, team, skill, reason string) {
	s.on(day, maintainerOf(team), func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Marketplace.Subscribe(ctx, actor, team, marketplace.Request{Skill: skill, Reason: reason})
		return err
	})
}

func (s *story) approve(day int, slug, skill string) {
	s.on(day, ownerOf(offerings[skill].team), func(ctx context.Context, actor authz.Actor) error {
		tx := s.app.DB.Read(ctx)
		team, err := identity.TeamBySlug(tx, slug)
		if err != nil {
			return err
		}
		listing, err := catalog.Find(tx, skill)
		if err != nil {
			return err
		}
		request, err := subscription.FindOpen(tx, team.ID, listing.ID)
		if err == nil {
			_, err = s.app.Marketplace.Decide(ctx, actor, skill, request.ID, "approve", "")
		}
		return err
	})
}
