package core

import (
	"context"
	"errors"
	"time"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/text"
)

const (
	maxRefusalText = 300
	// refusalPatience bounds how long a refused request waits for its entry.
	refusalPatience = 5 * time.Second
)

// Record audits an event that changes nothing, such as an export. Do not hand out what was exported if it fails.
func (c *Core) Record(ctx context.Context, actor authz.Actor, event audit.Event) error {
	return c.QuietChange(ctx, actor, func(ch *Change) error { return ch.Audit(event) })
}

// RecordFailedSignIn audits a sign-in that failed. who is the mail address that was tried. It is kept only
// if it is someone's, because people type passwords into that field.
func (c *Core) RecordFailedSignIn(ctx context.Context, who, address string, cause error) {
	target := "unknown account"
	if user, err := identity.UserByEmail(c.DB.Read(context.WithoutCancel(ctx)), text.Clip(who, maxRefusalText)); err == nil {
		target = user.Email
	}
	f := db.Explain(cause)
	event := audit.Event{Action: audit.FailedSignIn, Target: target, After: audit.Fields{"reason": text.Clip(f.Message, maxRefusalText)}}
	c.recordBounded(ctx, authz.Actor{Address: address}, event, string(f.Code))
}

// errAudited is the cause of a refusal that has its entry.
var errAudited = errors.New("audited")

// RecordRefusal audits err if it says that the actor is unknown or may not do something. by is how they
// asked, such as "POST" or "mcp". It returns err, marked so that it is not audited again on its way out.
func (c *Core) RecordRefusal(ctx context.Context, actor authz.Actor, by, target string, err error) error {
	if !IsRefusal(err) || errors.Is(err, errAudited) {
		return err
	}
	f := *fault.From(err)
	event := audit.Event{Action: audit.Refused, Target: text.Clip(target, maxRefusalText), After: audit.Fields{
		"by": text.Clip(by, maxRefusalText), "code": f.Code, "reason": text.Clip(f.Message, maxRefusalText),
	}}
	if actor.Program() {
		event.TeamID = actor.Teams[0].TeamID
	}
	c.recordBounded(ctx, actor, event, by+" "+string(f.Code))
	f.Cause = errAudited
	return &f
}

// IsRefusal reports whether err turns someone away for who they are.
func IsRefusal(err error) bool {
	return fault.Is(err, fault.Forbidden) || fault.Is(err, fault.NotSubscribed) || fault.Is(err, fault.Unauthenticated)
}

func (c *Core) recordBounded(ctx context.Context, actor authz.Actor, event audit.Event, detail string) {
	entry := entryOf(actor, c.Clock.Now(), event)
	if !c.refusals.Admit(entry, detail) {
		return
	}
	// Hanging up does not keep it out of the log.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refusalPatience)
	defer cancel()
	if err := audit.Append(c.DB.Read(ctx), entry); err != nil {
		c.Log.WarnContext(ctx, "a refusal was not audited", "actor", entry.Actor, "target", entry.Target, "error", err)
		// It is counted as its own repeat, for the next round to write.
		c.refusals.Admit(entry, detail)
	}
}

// RecordRepeats writes how often each refusal and failed sign-in came again since the last time.
func (c *Core) RecordRepeats(ctx context.Context) error {
	entries := c.refusals.Drain()
	if len(entries) == 0 {
		return nil
	}
	return c.DB.Read(ctx).CreateInBatches(entries, 500).Error
}
