// Package budgeting is the use cases that decide what teams may spend: grants, allowances, credit,
// requests, caps and their warnings, cost centres, and finance's imports.
package budgeting

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
)

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{c} }

// readable is the team named or, if slug is empty, every team whose billing the actor may read.
func (s *Service) readable(ctx context.Context, actor authz.Actor, slug string) (authz.Scope, error) {
	if slug != "" {
		team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
		return only(team.ID), err
	}
	scope := s.Policy.Scope(actor, authz.ReadBilling)
	if scope.Empty() {
		return scope, s.Authorize(actor, authz.ReadBilling, authz.Org())
	}
	return scope, nil
}

func only(teamIDs ...int64) authz.Scope { return authz.Scope{TeamIDs: teamIDs} }
