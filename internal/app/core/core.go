// Package core is what all use cases share: the database, the clock, authorisation and audited changes.
package core

import (
	"context"
	"log/slog"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/identity"
	"skillyard/internal/queue"
)

// Core is embedded in each area's service.
type Core struct {
	DB     *db.DB
	Clock  clock.Clock
	Policy *authz.Policy
	Log    *slog.Logger
	Queue  *queue.Queue
	// SendsMail is true if there is a mail server.
	SendsMail bool
	// PublicURL starts the links in what leaves the portal, such as mail.
	PublicURL string

	refusals audit.Repeats
}

// Authorize returns a FORBIDDEN fault unless the actor may take the action.
func (c *Core) Authorize(actor authz.Actor, action authz.Action, target authz.Target) error {
	_, err := c.Policy.Authorize(actor, action, target)
	return err
}

// ScopeFor is the team named or, if slug is empty, every team in which the actor may take the action.
func (c *Core) ScopeFor(ctx context.Context, actor authz.Actor, action authz.Action, slug string) (authz.Scope, error) {
	if slug != "" {
		team, err := c.TeamFor(ctx, actor, action, slug)
		return authz.Scope{TeamIDs: []int64{team.ID}}, err
	}
	scope := c.Policy.Scope(actor, action)
	if scope.Empty() {
		return scope, c.Authorize(actor, action, authz.Org())
	}
	return scope, nil
}

// TeamFor finds a team in which the actor may take the action.
func (c *Core) TeamFor(ctx context.Context, actor authz.Actor, action authz.Action, slug string) (identity.Team, error) {
	team, err := identity.TeamBySlug(c.DB.Read(ctx), slug)
	if err != nil {
		return team, err
	}
	return team, c.Authorize(actor, action, authz.Team(team.ID))
}
