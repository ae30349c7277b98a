package demo

import (
	"context"

	"skillyard/internal/authz"
)

// shapeRoles makes a role of each kind, gives two of them, and keeps one team from restricted data.
func shapeRoles(s *story) {
	const day, releaser = days - 3, "releases@example.com"
	for _, role := range []authz.Role{
		{Name: "budget-approver", Kind: authz.ForOrg, Description: "Answers requests for budget, but closes no month (demo).",
			Actions: []authz.Action{authz.ReadTeam, authz.ReadCalls, authz.ReadBilling, authz.Grant}},
		{Name: "release-manager", Kind: authz.ForTeams, Description: "Promotes and rolls back what others publish (demo).",
			Actions: []authz.Action{authz.ReadTeam, authz.ReadUnlisted, authz.ReadCalls, authz.ReadAlerts, authz.ManageAlerts, authz.Release}},
		{Name: "designer", Kind: authz.Named, Description: "For skills that only designers may call (demo)."},
	} {
		s.on(day, adminEmail, func(ctx context.Context, actor authz.Actor) error {
			_, err := s.app.Access.CreateRole(ctx, actor, role)
			return err
		})
	}
	s.on(day, adminEmail, func(ctx context.Context, actor authz.Actor) error {
		_, _, err := s.app.Accounts.CreatePerson(ctx, actor, releaser, "Demo Release Manager", "")
		return err
	})
	s.on(day, ownerEmail, func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Teams.SetMember(ctx, actor, support, releaser, "release-manager")
		return err
	})
	for _, who := range []string{growth, maintainerEmail, support + "/demo-article-editor"} {
		s.on(day, adminEmail, func(ctx context.Context, actor authz.Actor) error {
			_, err := s.app.Access.Grant(ctx, actor, "designer", who)
			return err
		})
	}
	s.on(day, adminEmail, func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Access.SetClassifications(ctx, actor, growth, []string{"public", "internal", "confidential"})
		return err
	})
}
