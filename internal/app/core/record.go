package core

import (
	"context"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
)

// Record audits an event that changes nothing, such as an export. Do not hand out what was exported if it fails.
func (c *Core) Record(ctx context.Context, actor authz.Actor, event audit.Event) error {
	return c.QuietChange(ctx, actor, func(ch *Change) error { return ch.Audit(event) })
}

// RecordFailedSignIn audits a sign-in that failed. who is the mail address that was tried, if one is known.
func (c *Core) RecordFailedSignIn(ctx context.Context, who, address string, cause error) {
	event := audit.Event{Action: "session.fail", Target: who, After: audit.Fields{"reason": cause.Error()}}
	if err := c.Record(ctx, authz.Actor{Address: address}, event); err != nil {
		c.Log.ErrorContext(ctx, "a failed sign-in was not audited", "error", err)
	}
}
