// Package billing is the use cases of money: its settings, grants, balances, reports and exports.
package billing

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	settings *db.Cache[struct{}, ledger.Settings]
}

// New returns the use cases.
func New(c *core.Core) *Service {
	return &Service{Core: c, settings: db.NewCache[struct{}, ledger.Settings](c.DB, 1)}
}

// readable is the teams whose billing the actor may read: the one named or, if slug is empty, all of them.
func (s *Service) readable(ctx context.Context, actor authz.Actor, slug string) (authz.Scope, error) {
	if slug != "" {
		team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
		return authz.Scope{TeamIDs: []int64{team.ID}}, err
	}
	scope := s.Policy.Scope(actor, authz.ReadBilling)
	if scope.Empty() {
		return scope, s.Authorize(actor, authz.ReadBilling, authz.Org())
	}
	return scope, nil
}
