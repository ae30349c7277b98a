package accounts

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// Newcomer is someone making their own account from a link. Address is where the request came from.
type Newcomer struct {
	Email, Name, Password string
	Address               string
}

// SetUpForm is what the first administrator is asked.
type SetUpForm struct {
	Newcomer
	Organisation string
	// Also, if set, runs in the same transaction as the new administrator, for other areas' settings.
	Also func(*core.Change) error
}

// NewSetUpLink returns the token of a link that makes the first administrator, or "" if there is one.
func (s *Service) NewSetUpLink(ctx context.Context) (token string, err error) {
	tx := s.DB.Read(ctx)
	if admins, err := identity.UsersWithRole(tx, authz.Admin); err != nil || len(admins) > 0 {
		return "", err
	}
	return identity.CreateLink(tx, &identity.Link{Purpose: identity.SetUp, CreatedAt: s.Clock.Now()})
}

// CheckSetUpLink returns NOT_FOUND unless the link still works.
func (s *Service) CheckSetUpLink(ctx context.Context, token string) error {
	return s.checkSetUpLink(s.DB.Read(ctx), token)
}

// SetUp makes the first administrator and returns their session's secret.
func (s *Service) SetUp(ctx context.Context, token string, form SetUpForm) (session string, err error) {
	if err := s.CheckSetUpLink(ctx, token); err != nil {
		return "", err
	}
	hash, err := identity.HashPassword(form.Password)
	if err != nil {
		return "", err
	}
	err = s.Change(ctx, authz.Actor{}, func(ch *core.Change) error {
		if err := ch.Lock(adminsLock); err != nil {
			return err
		}
		if err := s.checkSetUpLink(ch.Tx, token); err != nil {
			return err
		}
		if err := register(ch, form.Newcomer, hash, authz.Admin); err != nil {
			return err
		}
		if err := identity.SaveOrganisation(ch.Tx, identity.Organisation{Name: form.Organisation}); err != nil {
			return err
		}
		if form.Also != nil {
			if err := form.Also(ch); err != nil {
				return err
			}
		}
		session, err = startSession(ch)
		return err
	})
	return session, err
}

// checkSetUpLink also fails once there is an administrator, which ends the links of all earlier starts.
func (s *Service) checkSetUpLink(tx db.Tx, token string) error {
	admins, err := identity.UsersWithRole(tx, authz.Admin)
	if err != nil {
		return err
	}
	if len(admins) > 0 {
		return fault.New(fault.NotFound, "This installation is already set up. Sign in instead.")
	}
	_, err = identity.FindLink(tx, identity.SetUp, token, s.Clock.Now())
	if fault.Is(err, fault.NotFound) {
		return fault.New(fault.NotFound, "This set-up link is wrong or has expired. Start the server again for a new one.")
	}
	return err
}

// register makes a newcomer's account, and makes them the change's actor.
func register(ch *core.Change, who Newcomer, passwordHash, role string) error {
	user := identity.User{Email: who.Email, Name: who.Name, Role: role, PasswordHash: passwordHash, CreatedAt: ch.Now}
	if err := identity.CreateUser(ch.Tx, &user); err != nil {
		return err
	}
	ch.Actor = actingAs(user, who.Address)
	return ch.Audit(userCreated(user))
}

func userCreated(user identity.User) audit.Event {
	return audit.Event{Action: "user.create", Target: user.Email, After: audit.Fields{"name": user.Name, "role": user.Role}}
}
