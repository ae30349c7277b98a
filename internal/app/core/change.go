package core

import (
	"context"
	"time"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
)

// Change is one transaction: a change, its audit entry and its notifications commit together or not at all.
type Change struct {
	db.Tx
	Now time.Time
	// Actor is who the audit entries name.
	Actor authz.Actor

	core *Core
	// granter is set by Granter.
	granter *authz.Actor
}

// Change runs fn in a transaction, and then drops what every replica has cached.
func (c *Core) Change(ctx context.Context, actor authz.Actor, fn func(*Change) error) error {
	return c.DB.Change(ctx, c.begin(actor, fn))
}

// QuietChange is Change for a frequent write that no cache depends on, such as a sign-in.
func (c *Core) QuietChange(ctx context.Context, actor authz.Actor, fn func(*Change) error) error {
	return c.DB.Tx(ctx, c.begin(actor, fn))
}

func (c *Core) begin(actor authz.Actor, fn func(*Change) error) func(db.Tx) error {
	return func(tx db.Tx) error {
		return fn(&Change{Tx: tx, Now: c.Clock.Now(), Actor: actor, core: c})
	}
}

// Audit records what the change did.
func (ch *Change) Audit(event audit.Event) error {
	return audit.Append(ch.Tx, entryOf(ch.Actor, ch.Now, event))
}

func entryOf(actor authz.Actor, at time.Time, event audit.Event) audit.Entry {
	entry := audit.Entry{
		At: at, Actor: actor.ID(), ActorName: actor.Name, Address: actor.Address,
		Action: event.Action, TeamID: event.TeamID, Target: event.Target, Before: event.Before, After: event.After,
	}
	if entry.Actor == authz.System().ID() && actor.Name == "" && actor.Role == "" {
		entry.Actor = audit.Anonymous
	}
	return entry
}
