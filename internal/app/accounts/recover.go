package accounts

import (
	"context"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
)

// Recovery is a way back in for an administrator.
type Recovery struct {
	Email string
	// Token is a password link's.
	Token string
	// Done says, in sentences, what else had to change.
	Done []string
}

// RecoverAdmin is for whoever holds the database itself, so it asks for no permission; from says who that is.
// With promote, it first makes the address an active administrator's.
func (s *Service) RecoverAdmin(ctx context.Context, email string, promote bool, from string) (r Recovery, err error) {
	if r.Email, err = identity.CleanEmail(email); err != nil {
		return r, err
	}
	actor := authz.System()
	actor.Address = from
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if _, err := ch.Granter(); err != nil {
			return err
		}
		user, err := r.administrator(ch, promote)
		if err != nil {
			return err
		}
		wereOff, err := identity.TurnPasswordsOn(ch.Tx)
		if err != nil {
			return err
		}
		if wereOff {
			r.Done = append(r.Done, "Passwords were off, and are now on for everyone. Turn them off again under Settings once single sign-on works.")
		}
		if err := identity.DeleteLinks(ch.Tx, identity.ChoosePassword, user.Email); err != nil {
			return err
		}
		link := identity.Link{Purpose: identity.ChoosePassword, Email: user.Email, CreatedAt: ch.Now, ExpiresAt: ch.Now.Add(resetLifetime)}
		if r.Token, err = identity.CreateLink(ch.Tx, &link); err != nil {
			return err
		}
		event := audit.Event{Action: "user.recover", Target: user.Email, Before: audit.Fields{"passwords_off": wereOff}, After: audit.Fields{"passwords_off": false}}
		if err := ch.Audit(event); err != nil {
			return err
		}
		return ch.NotifyRole(authz.Admin, notify.Message{Kind: event.Action, Title: from + " ran recover-admin for " + user.Email + ".", Link: "/admin/audit"})
	})
	return r, err
}

func (r *Recovery) administrator(ch *core.Change, promote bool) (identity.User, error) {
	user, err := identity.UserByEmail(ch.Tx, r.Email)
	switch {
	case r.Email == identity.OperatorEmail:
		return user, fault.Field("email", "%s only holds the --admin-token. Name a person.", r.Email)
	case err != nil && !fault.Is(err, fault.NotFound):
		return user, err
	case !promote && (user.Role != authz.Admin || user.DeactivatedAt != nil):
		return user, notAnAdministrator(ch, r.Email)
	case err != nil:
		name, _, _ := strings.Cut(r.Email, "@")
		user = identity.User{Email: r.Email, Name: name, Role: authz.Admin, CreatedAt: ch.Now}
		r.Done = append(r.Done, "Made an administrator's account for "+r.Email+".")
		if err := identity.CreateUser(ch.Tx, &user); err != nil {
			return user, err
		}
		return user, ch.Audit(userCreated(user))
	}
	if user.DeactivatedAt != nil {
		r.Done = append(r.Done, "Reactivated "+r.Email+".")
		if err := reactivate(ch, user); err != nil {
			return user, err
		}
	}
	if user.Role != authz.Admin {
		r.Done = append(r.Done, "Made "+r.Email+" an administrator.")
	}
	return user, changeRole(ch, user, authz.Admin)
}

func notAnAdministrator(ch *core.Change, email string) error {
	var admins []string
	err := ch.Model(&identity.User{}).Where("role = ? AND deactivated_at IS NULL AND email <> ?", authz.Admin, identity.OperatorEmail).Order("email").Pluck("email", &admins).Error
	if err != nil {
		return err
	}
	if len(admins) == 0 {
		return fault.New(fault.NotFound, "Nobody is an active administrator. Add --promote to make %s one.", email)
	}
	return fault.New(fault.NotFound, "%s is not an active administrator. These are: %s. Name one, or add --promote.", email, strings.Join(admins, ", "))
}
