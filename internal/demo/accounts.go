package demo

import (
	"context"

	teamcases "skillyard/internal/app/teams"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
)

const (
	leaverEmail = "leaver@example.com"
	leftSkill   = "compare_texts"
)

const roster = `email,name,team,team role
starter@example.com,Demo Starter,growth,member
starter@example.com,,data,maintainer
trainee@example.com,Demo Trainee,growth,
`

// changePeople has someone leave a skill behind, a key near its end, and two people imported.
func changePeople(s *story) {
	s.on(20, adminEmail, func(ctx context.Context, admin authz.Actor) error {
		_, _, err := s.app.Accounts.CreatePerson(ctx, admin, leaverEmail, "Demo Leaver", "")
		return err
	})
	s.on(20, adminEmail, func(ctx context.Context, admin authz.Actor) error {
		listing, err := s.app.FindSkill(s.app.DB.Read(ctx), admin, leftSkill)
		if err != nil {
			return err
		}
		team, err := identity.TeamByID(s.app.DB.Read(ctx), listing.TeamID)
		if err == nil {
			_, err = s.app.Teams.SetMember(ctx, admin, team.Slug, leaverEmail, authz.Maintainer)
		}
		return err
	})
	s.on(20, adminEmail, func(ctx context.Context, admin authz.Actor) error {
		_, err := s.app.Publishing.HandOver(ctx, admin, leftSkill, "", leaverEmail)
		return err
	})
	s.on(days-2, adminEmail, func(ctx context.Context, admin authz.Actor) error {
		_, err := s.app.Accounts.Deactivate(ctx, admin, leaverEmail, "")
		return err
	})
	s.on(22, maintainerOf(support), func(ctx context.Context, actor authz.Actor) error {
		newest, err := s.app.Teams.Agents(ctx, actor, support, paging.Request{Limit: 1})
		if err == nil {
			_, _, err = s.app.Teams.RotateKey(ctx, actor, support, newest.Items[0].ID, teamcases.Rotation{OverlapHours: 24, Days: new(30)})
		}
		return err
	})
	s.on(30, adminEmail, func(ctx context.Context, admin authz.Actor) error {
		preview, err := s.app.Accounts.PreviewImport(ctx, admin, "demo-starters.csv", []byte(roster))
		if err == nil {
			_, err = s.app.Accounts.ApplyImport(ctx, admin, preview.ID, false)
		}
		return err
	})
}
