package core

import (
	"context"
	"slices"
	"time"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
)

// Change is one transaction: a change, its audit entry and its notifications commit together or not at all.
type Change struct {
	db.Tx
	Now time.Time
	// Actor is who the audit entries name.
	Actor authz.Actor

	core *Core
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
	return audit.Append(ch.Tx, audit.Entry{
		At: ch.Now, Actor: ch.Actor.ID(), ActorName: ch.Actor.Name, Address: ch.Actor.Address,
		Action: event.Action, TeamID: event.TeamID, Target: event.Target, Before: event.Before, After: event.After,
	})
}

// NotifyTeam tells those of a team's people who may take the action.
func (ch *Change) NotifyTeam(teamID int64, whoMay authz.Action, message notify.Message) error {
	people, err := identity.MembersWithRole(ch.Tx, teamID, ch.core.Policy.TeamRolesThatMay(whoMay)...)
	if err != nil {
		return err
	}
	return ch.Notify(people, message)
}

// Notify tells people, other than the one who made the change.
func (ch *Change) Notify(userIDs []int64, message notify.Message) error {
	others := slices.DeleteFunc(slices.Clone(userIDs), func(id int64) bool { return id == ch.Actor.UserID })
	return notify.Send(ch.Tx, others, message, ch.Now)
}

// NotifyRole tells the people who hold an organisation role, or the administrators if nobody does.
func (ch *Change) NotifyRole(role string, message notify.Message) error {
	people, err := identity.UsersWithRole(ch.Tx, role)
	if err == nil && len(people) == 0 {
		people, err = identity.UsersWithRole(ch.Tx, authz.Admin)
	}
	if err != nil {
		return err
	}
	return ch.Notify(people, message)
}
