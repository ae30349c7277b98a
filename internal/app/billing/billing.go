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

// Period is a billing month and the currency of its figures.
type Period struct {
	Month    ledger.Month
	Currency string
	// Current is true while the month is still running.
	Current bool
}

// period reads a month such as 2026-12. Empty is this month.
func (s *Service) period(ctx context.Context, month string) (Period, error) {
	settings, err := s.Settings(ctx)
	if err != nil {
		return Period{}, err
	}
	current := settings.Month(s.Clock.Now())
	asked := current
	if month != "" {
		asked, err = ledger.ParseMonth(month)
	}
	return Period{Month: asked, Currency: settings.Currency, Current: asked == current}, err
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
