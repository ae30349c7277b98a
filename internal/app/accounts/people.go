package accounts

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// adminsLock orders the changes that depend on who the administrators are.
const adminsLock = "administrators"

// CreatePerson makes an account, and returns the token of a link with which they choose a password.
func (s *Service) CreatePerson(ctx context.Context, actor authz.Actor, email, name, role string) (user identity.User, linkToken string, err error) {
	if err := s.Authorize(actor, authz.ManagePeople, authz.Org()); err != nil {
		return user, "", err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if err := ch.MayGrant(role, authz.Org()); err != nil {
			return err
		}
		user = identity.User{Email: email, Name: name, Role: role, CreatedAt: ch.Now}
		if err := identity.CreateUser(ch.Tx, &user); err != nil {
			return err
		}
		if linkToken, err = newPasswordLink(ch, user); err != nil {
			return err
		}
		return ch.Audit(userCreated(user))
	})
	return user, linkToken, err
}

// SetRole gives a person an organisation role, or takes it away if role is "".
func (s *Service) SetRole(ctx context.Context, actor authz.Actor, email, role string) (user identity.User, err error) {
	if err := s.Authorize(actor, authz.ManagePeople, authz.Org()); err != nil {
		return user, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if err := ch.MayGrant(role, authz.Org()); err != nil {
			return err
		}
		if user, err = identity.UserByEmail(ch.Tx, email); err != nil {
			return err
		}
		if err := ch.MayGrant(user.Role, authz.Org()); err != nil {
			return err
		}
		if role != authz.Admin {
			if err := ch.KeepAdministrator(user.ID); err != nil {
				return err
			}
		}
		return changeRole(ch, user, role)
	})
	user.Role = role
	return user, err
}

// People lists people by address, optionally those whose name or address holds some text.
func (s *Service) People(ctx context.Context, actor authz.Actor, containing string, page paging.Request) (paging.Page[query.Person], error) {
	if err := s.Authorize(actor, authz.ReadPeople, authz.Org()); err != nil {
		return paging.Page[query.Person]{}, err
	}
	return query.People(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadPeople), containing, page)
}

func changeRole(ch *core.Change, user identity.User, role string) error {
	if user.Role == role {
		return nil
	}
	// Or a former administrator could use a link that they made earlier to get back in.
	if user.Role == authz.Admin {
		if err := identity.DeleteLinksBy(ch.Tx, user.ID, 0); err != nil {
			return err
		}
	}
	if err := identity.SetRole(ch.Tx, user.ID, role); err != nil {
		return err
	}
	return ch.Audit(audit.Event{Action: "user.set_role", Target: user.Email, Before: audit.Fields{"role": user.Role}, After: audit.Fields{"role": role}})
}
