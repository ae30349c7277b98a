package signon

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"skillyard/internal/app/accounts"
	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
	"skillyard/internal/openid"
	"skillyard/internal/text"
)

const maxPersonName = 190

// arrival is someone whom the provider has vouched for.
type arrival struct {
	openid.Person
	provider   identity.Provider
	visitor    authz.Actor
	invitation string
	// mappings are those of their groups.
	mappings      []identity.Mapping
	needsPassword bool
}

// admit finds or makes the account, applies the mappings, and returns a new session's secret.
func (s *Service) admit(ctx context.Context, a *arrival) (session string, err error) {
	all, err := identity.Mappings(s.DB.Read(ctx))
	if err != nil {
		return "", err
	}
	a.mappings = slices.DeleteFunc(all, func(m identity.Mapping) bool { return !slices.Contains(a.Groups, m.GroupName) })
	// Most sign-ins change no role, and need not drop every replica's caches.
	settled, err := s.settled(ctx, a)
	if err != nil {
		return "", err
	}
	change := s.Change
	if settled {
		change = s.QuietChange
	}
	err = change(ctx, authz.Actor{}, func(ch *core.Change) error {
		// This waits for other changes to roles, and for a second first sign-in of the same person.
		if !settled {
			if _, err := ch.Granter(); err != nil {
				return err
			}
		}
		user, err := identity.UserBySubject(ch.Tx, a.provider.Issuer, a.Subject)
		if fault.Is(err, fault.NotFound) && !settled {
			user, err = a.firstTime(ch)
		}
		if err != nil {
			return err
		}
		if user.DeactivatedAt != nil {
			return errDeactivated()
		}
		a.actAs(ch, user)
		tie := identity.Tie{Issuer: a.provider.Issuer, Subject: a.Subject, UserID: user.ID, Revision: a.provider.Revision, SignedInAt: ch.Now}
		if err := identity.SaveTie(ch.Tx, tie); err != nil {
			return err
		}
		if !settled {
			if err := s.applyMappings(ch, user, a.mappings); err != nil {
				return err
			}
		}
		if session, err = accounts.StartSession(ch); err != nil {
			return err
		}
		return identity.EndSessionAt(ch.Tx, session, ch.Now.Add(SessionLifetime))
	})
	return session, err
}

// settled reports whether the person is known, and holds just what the mappings say.
func (s *Service) settled(ctx context.Context, a *arrival) (bool, error) {
	user, err := identity.UserBySubject(s.DB.Read(ctx), a.provider.Issuer, a.Subject)
	if fault.Is(err, fault.NotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	moves, err := s.movesFor(s.DB.Read(ctx), user.ID, a.mappings)
	return len(moves) == 0, err
}

func (a *arrival) actAs(ch *core.Change, user identity.User) {
	ch.Actor = authz.Actor{UserID: user.ID, Name: user.Name, Email: user.Email, Role: user.Role, Address: a.visitor.Address}
}

// firstTime gives a new subject the account with its address, or a new one.
func (a *arrival) firstTime(ch *core.Change) (identity.User, error) {
	user, err := identity.UserByEmail(ch.Tx, a.Email)
	if fault.Is(err, fault.NotFound) {
		user, err = a.register(ch)
	} else if err == nil {
		err = a.claim(ch, user)
	}
	if err != nil {
		return user, err
	}
	// A link that was made before would give a password that outlives their account at the provider.
	if err := identity.DeleteLinks(ch.Tx, identity.ChoosePassword, user.Email); err != nil {
		return user, err
	}
	return user, ch.Audit(audit.Event{Action: "sign_on.tie", Target: user.Email, After: audit.Fields{"issuer": a.provider.Issuer, "subject": a.Subject}})
}

func (a *arrival) register(ch *core.Change) (user identity.User, err error) {
	if !a.provider.OpenToAll && !slices.ContainsFunc(a.mappings, func(m identity.Mapping) bool { return !m.Archived }) {
		if err := a.reserveInvitation(ch); err != nil {
			return user, err
		}
	}
	name := text.Clip(cmp.Or(strings.TrimSpace(a.Name), a.Email), maxPersonName)
	user = identity.User{Email: a.Email, Name: name, CreatedAt: ch.Now}
	if err := identity.CreateUser(ch.Tx, &user); err != nil {
		return user, err
	}
	a.actAs(ch, user)
	return user, ch.Audit(audit.Event{Action: "user.create", Target: user.Email, After: audit.Fields{"name": user.Name, "role": ""}})
}

// reserveInvitation makes their invitation theirs alone, so that one link makes one account.
func (a *arrival) reserveInvitation(ch *core.Change) error {
	link, err := identity.FindLink(ch.Tx, identity.Invitation, a.invitation, ch.Now)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	if err != nil || link.Email != "" && link.Email != a.Email {
		return fault.New(fault.Forbidden, "%s has no account here, and is in no group that gets one. Ask an administrator.", a.Email)
	}
	if err := ch.MayUseLink(link); err != nil {
		return err
	}
	return identity.ReserveLink(ch.Tx, link.ID, a.Email)
}

// claim takes an account that exists. Whoever accepts an invitation types any address they like, so the
// holder of its password must prove to be the same person, or else lose their way in.
func (a *arrival) claim(ch *core.Change, user identity.User) error {
	tied, err := identity.IsTied(ch.Tx, a.provider.Issuer, user.ID)
	if err != nil {
		return err
	}
	a.actAs(ch, user)
	switch {
	case user.DeactivatedAt != nil:
		return errDeactivated()
	case tied || user.Email == identity.OperatorEmail:
		return fault.New(fault.Forbidden, "The account of %s belongs to someone else at the provider. If it is yours, ask an administrator to untie it.", user.Email)
	case user.PasswordHash == "" || a.visitor.UserID == user.ID:
		return nil
	case !a.provider.PasswordsOff:
		a.needsPassword = true
		return fault.New(fault.Unauthenticated, "%s already has an account. Sign in with its password this once, and single sign-on is yours from then on.", user.Email)
	}
	if err := identity.DisownAccount(ch.Tx, user.ID); err != nil {
		return err
	}
	if err := ch.Audit(audit.Event{Action: "sign_on.end_credentials", Target: user.Email}); err != nil {
		return err
	}
	return ch.Notify([]int64{user.ID}, notify.Message{
		Kind: "sign_on.tie", Title: "You now use single sign-on. Your password, other sign-ins and personal tokens have ended.", Link: "/account",
	})
}

func errDeactivated() error {
	return fault.New(fault.Forbidden, "This account is deactivated. Ask an administrator.")
}
