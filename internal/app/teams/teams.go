// Package teams is the use cases of teams, their members and their agents.
package teams

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{c} }

// Create makes a team with no members and no budget.
func (s *Service) Create(ctx context.Context, actor authz.Actor, slug, name string) (team identity.Team, err error) {
	if err := s.Authorize(actor, authz.CreateTeam, authz.Org()); err != nil {
		return team, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		team = identity.Team{Slug: slug, Name: name, CreatedAt: ch.Now}
		if err := identity.CreateTeam(ch.Tx, &team); err != nil {
			return err
		}
		if err := ledger.OpenAccounts(ch.Tx, team.ID); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "team.create", TeamID: team.ID, Target: team.Slug, After: audit.Fields{"name": team.Name}})
	})
	return team, err
}

// Get finds a team that the actor may read.
func (s *Service) Get(ctx context.Context, actor authz.Actor, slug string) (identity.Team, error) {
	return s.TeamFor(ctx, actor, authz.ReadTeam, slug)
}

// List gives the teams in which the actor may take the action, by slug.
func (s *Service) List(ctx context.Context, actor authz.Actor, action authz.Action, page paging.Request) (paging.Page[query.Team], error) {
	return query.Teams(s.DB.Read(ctx), s.Policy.Scope(actor, action), page)
}
