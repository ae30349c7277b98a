package accounts

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// NewPasswordLink returns the token of a link with which a person chooses a new password.
func (s *Service) NewPasswordLink(ctx context.Context, actor authz.Actor, email string) (token string, err error) {
	if err := s.Authorize(actor, authz.ManagePeople, authz.Org()); err != nil {
		return "", err
	}
	if err := identity.NeedPasswords(s.DB.Read(ctx)); err != nil {
		return "", err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		user, err := identity.UserByEmail(ch.Tx, email)
		if err != nil {
			return err
		}
		if err := ch.MayReplacePassword(user); err != nil {
			return err
		}
		if err := user.CheckActive(); err != nil {
			return err
		}
		if token, err = newPasswordLink(ch, user); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "password.link", Target: user.Email})
	})
	return token, err
}

// PasswordLinkFor returns the address that a link is for, or NOT_FOUND.
func (s *Service) PasswordLinkFor(ctx context.Context, token string) (email string, err error) {
	if err := identity.NeedPasswords(s.DB.Read(ctx)); err != nil {
		return "", err
	}
	link, err := identity.FindLink(s.DB.Read(ctx), identity.ChoosePassword, token, s.Clock.Now())
	return link.Email, err
}

// ChoosePassword sets a password by link, ends the person's sessions and own tokens, and returns a new session's secret.
func (s *Service) ChoosePassword(ctx context.Context, token, password, address string) (session string, err error) {
	if _, err := s.PasswordLinkFor(ctx, token); err != nil {
		return "", err
	}
	hash, err := identity.HashPassword(password)
	if err != nil {
		return "", err
	}
	err = s.Change(ctx, authz.Actor{}, func(ch *core.Change) error {
		link, err := identity.UseLink(ch.Tx, identity.ChoosePassword, token, ch.Now)
		if err != nil {
			return err
		}
		if err := ch.MayUseLink(link); err != nil {
			return err
		}
		user, err := identity.UserByEmail(ch.Tx, link.Email)
		if err != nil {
			return err
		}
		ch.Actor = actingAs(user, address)
		if err := endTokensOfOldPassword(ch, user); err != nil {
			return err
		}
		session, err = s.replacePassword(ch, hash)
		return err
	})
	return session, err
}

// endTokensOfOldPassword shuts out whoever had the account until now. That may be a thief, or a
// stranger who accepted an invitation under this address.
func endTokensOfOldPassword(ch *core.Change, user identity.User) error {
	if user.PasswordHash == "" {
		return nil
	}
	ended, err := identity.EndOwnTokens(ch.Tx, user.ID)
	if err != nil || ended == 0 {
		return err
	}
	return ch.Audit(audit.Event{Action: "token.revoke_own", Target: user.Email, Before: audit.Fields{"tokens": ended}, After: audit.Fields{"tokens": 0}})
}

// ChangePassword sets the actor's own password, ends their sessions, and returns a new one's secret.
func (s *Service) ChangePassword(ctx context.Context, actor authz.Actor, current, password string) (session string, err error) {
	if err := s.Authorize(actor, authz.ManageAccount, authz.Person(actor.UserID)); err != nil {
		return "", err
	}
	if _, err := s.checkPassword(ctx, actor.Email, current, actor.Address); fault.Is(err, fault.Unauthenticated) {
		return "", fault.Field("current_password", "That is not your current password.")
	} else if err != nil {
		return "", err
	}
	hash, err := identity.HashPassword(password)
	if err != nil {
		return "", err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		session, err = s.replacePassword(ch, hash)
		return err
	})
	return session, err
}

func (s *Service) replacePassword(ch *core.Change, hash string) (session string, err error) {
	before, err := identity.UserByID(ch.Tx, ch.Actor.UserID)
	if err != nil {
		return "", err
	}
	if before.PasswordHash != "" {
		if err := ch.Mail(passwordChanged(ch, s.PublicURL), before.Email); err != nil {
			return "", err
		}
	}
	if err := identity.SetPasswordHash(ch.Tx, ch.Actor.UserID, hash); err != nil {
		return "", err
	}
	if err := identity.EndSessions(ch.Tx, ch.Actor.UserID); err != nil {
		return "", err
	}
	if err := identity.DeleteLinks(ch.Tx, identity.ChoosePassword, ch.Actor.Email); err != nil {
		return "", err
	}
	if err := identity.ForgiveAttempts(ch.Tx, ch.Actor.Email, ""); err != nil {
		return "", err
	}
	if err := ch.Audit(audit.Event{Action: "password.change", Target: ch.Actor.Email}); err != nil {
		return "", err
	}
	return startSession(ch)
}

// newPasswordLink returns no token while passwords are off.
func newPasswordLink(ch *core.Change, user identity.User) (string, error) {
	if off, err := identity.PasswordsOff(ch.Tx); err != nil || off {
		return "", err
	}
	if err := identity.DeleteLinks(ch.Tx, identity.ChoosePassword, user.Email); err != nil {
		return "", err
	}
	return identity.CreateLink(ch.Tx, &identity.Link{Purpose: identity.ChoosePassword, Email: user.Email, CreatedBy: ch.Actor.UserID, CreatedAt: ch.Now})
}
