package accounts

import (
	"context"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// Sessions lists where a person is signed in, newest first.
func (s *Service) Sessions(ctx context.Context, actor authz.Actor, email string) ([]identity.Credential, error) {
	user, err := s.accountFor(ctx, actor, email)
	if err != nil {
		return nil, err
	}
	return identity.SessionsOf(s.DB.Read(ctx), user.ID, s.Clock.Now())
}

// EndSession signs a person out of one browser.
func (s *Service) EndSession(ctx context.Context, actor authz.Actor, email string, id int64) error {
	return s.changeSessions(ctx, actor, email, func(ch *core.Change, user identity.User, sessions []identity.Credential) error {
		i := slices.IndexFunc(sessions, func(c identity.Credential) bool { return c.ID == id })
		if i < 0 {
			return fault.New(fault.NotFound, "That sign-in has ended already.")
		}
		if err := identity.DeleteCredential(ch.Tx, id); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "session.end", Target: user.Email, Before: audit.Fields{"browser": sessions[i].Browser, "address": sessions[i].Address}})
	})
}

// EndSessions signs a person out everywhere. Their tokens keep working.
func (s *Service) EndSessions(ctx context.Context, actor authz.Actor, email string) error {
	return s.changeSessions(ctx, actor, email, func(ch *core.Change, user identity.User, sessions []identity.Credential) error {
		if err := identity.EndSessions(ch.Tx, user.ID); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "session.end_all", Target: user.Email, Before: audit.Fields{"sessions": len(sessions)}, After: audit.Fields{"sessions": 0}})
	})
}

func (s *Service) changeSessions(ctx context.Context, actor authz.Actor, email string, fn func(*core.Change, identity.User, []identity.Credential) error) error {
	user, err := s.accountFor(ctx, actor, email)
	if err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		if err := ch.MayActFor(user); err != nil {
			return err
		}
		sessions, err := identity.SessionsOf(ch.Tx, user.ID, ch.Now)
		if err != nil {
			return err
		}
		return fn(ch, user, sessions)
	})
}
