package accounts

import (
	"cmp"
	"context"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/text"
)

// SessionLifetime is how long a sign-in lasts.
const SessionLifetime = 14 * 24 * time.Hour

// SignIn checks a password and returns a new session's secret. address is where the request came from.
func (s *Service) SignIn(ctx context.Context, email, password, address string) (session string, err error) {
	user, err := s.checkPassword(ctx, email, password, address)
	if err != nil {
		s.RecordFailedSignIn(ctx, email, address, err)
		return "", err
	}
	err = s.QuietChange(ctx, actingAs(user, address), func(ch *core.Change) error {
		session, err = startSession(ch)
		return err
	})
	return session, err
}

// SignOut ends a session.
func (s *Service) SignOut(ctx context.Context, actor authz.Actor, session string) error {
	return s.Change(ctx, actor, func(ch *core.Change) error {
		credential, err := identity.CredentialFor(ch.Tx, session)
		if err != nil {
			return err
		}
		if err := identity.DeleteCredential(ch.Tx, credential.ID); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "session.end", Target: actor.Email})
	})
}

func (s *Service) checkPassword(ctx context.Context, email, password, address string) (identity.User, error) {
	if err := identity.NeedPasswords(s.DB.Read(ctx)); err != nil {
		return identity.User{}, err
	}
	tx := s.DB.Read(ctx)
	if err := identity.CountAttempt(tx, email, address, s.Clock.Now()); err != nil {
		return identity.User{}, err
	}
	user, err := identity.UserByEmail(tx, text.Clip(email, 300))
	if err != nil && !fault.Is(err, fault.NotFound) {
		return user, err
	}
	if !identity.PasswordMatches(user.PasswordHash, password) {
		return user, fault.New(fault.Unauthenticated, "The address or the password is wrong.")
	}
	return user, cmp.Or(user.CheckActive(), identity.ForgiveAttempts(tx, email, address))
}

// startSession signs in the change's actor.
func startSession(ch *core.Change) (string, error) {
	session, err := identity.Issue(ch.Tx, &identity.Credential{
		Kind: identity.Session, UserID: new(ch.Actor.UserID), CreatedAt: ch.Now, ExpiresAt: new(ch.Now.Add(SessionLifetime)),
	})
	if err != nil {
		return "", err
	}
	return session, ch.Audit(audit.Event{Action: "session.start", Target: ch.Actor.Email})
}
