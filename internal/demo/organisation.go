package demo

import (
	"context"

	"skillyard/internal/authz"
)

const organisationName = "Example Company (demo)"

// The teams, by slug.
const (
	support    = "support"
	data       = "data"
	payments   = "payments"
	growth     = "growth"
	operations = "operations"
)

// The people whom the rest of the demo names.
const (
	adminEmail      = "admin@example.com"
	financeEmail    = "finance@example.com"
	ownerEmail      = "owner@example.com"
	maintainerEmail = "maintainer@example.com"
	memberEmail     = "member@example.com"
)

type person struct {
	email, name string
	// role is held in team, or in the organisation if there is no team.
	role, team string
}

// signIns has one person for each role. The administrator comes first.
var signIns = []person{
	{adminEmail, "Demo Admin", authz.Admin, ""},
	{financeEmail, "Demo Finance", authz.Finance, ""},
	{"auditor@example.com", "Demo Auditor", authz.Auditor, ""},
	{"curator@example.com", "Demo Curator", authz.Curator, ""},
	{ownerEmail, "Demo Owner", authz.Owner, support},
	{maintainerEmail, "Demo Maintainer", authz.Maintainer, support},
	{memberEmail, "Demo Member", authz.Member, support},
}

var teams = []struct{ slug, name string }{
	{support, "Support"}, {data, "Data"}, {payments, "Payments"}, {growth, "Growth"}, {operations, "Operations"},
}

// ownerOf is the address of a team's owner. Only Support's has a password.
func ownerOf(team string) string {
	if team == support {
		return ownerEmail
	}
	return team + "-owner@example.com"
}

// maintainerOf is the address of whoever does a team's everyday work.
func maintainerOf(team string) string {
	if team == support {
		return maintainerEmail
	}
	return ownerOf(team)
}

// foundOrganisation makes the teams and their people.
func foundOrganisation(s *story) {
	people := append([]person(nil), signIns[1:]...)
	for _, team := range teams {
		s.on(0, adminEmail, func(ctx context.Context, admin authz.Actor) error {
			_, err := s.app.Teams.Create(ctx, admin, team.slug, team.name+" (demo)")
			return err
		})
		if team.slug != support {
			people = append(people, person{ownerOf(team.slug), "Demo " + team.name + " Owner", authz.Owner, team.slug})
		}
	}
	for _, p := range people {
		s.on(0, adminEmail, func(ctx context.Context, admin authz.Actor) error {
			role := p.role
			if p.team != "" {
				role = ""
			}
			_, _, err := s.app.Accounts.CreatePerson(ctx, admin, p.email, p.name, role)
			return err
		})
		if p.team != "" {
			s.on(0, adminEmail, func(ctx context.Context, admin authz.Actor) error {
				_, err := s.app.Teams.SetMember(ctx, admin, p.team, p.email, p.role)
				return err
			})
		}
	}
}
