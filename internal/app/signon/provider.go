package signon

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/openid"
	"skillyard/internal/secrets"
	"skillyard/internal/text"
)

const (
	providerLock = "single sign-on"
	secretLabel  = "sign-on client"
	maxName      = 60
	maxValue     = 500
	maxSecret    = 4000
	maxReason    = 300
)

// Settings describe the provider. A nil ClientSecret keeps the one that is stored, and an empty one makes a public client.
type Settings struct {
	Name, Issuer, ClientID        string
	ClientSecret                  *string
	Scopes, GroupsClaim, Audience string
	OpenToAll                     bool
}

// Status is the provider, and whether an administrator has signed in through it as it is set up now.
type Status struct {
	identity.Provider
	Proven bool
}

// Status reads the provider.
func (s *Service) Status(ctx context.Context, actor authz.Actor) (status Status, err error) {
	if err := s.Authorize(actor, authz.ManageSignOn, authz.Org()); err != nil {
		return status, err
	}
	if status.Provider, err = identity.GetProvider(s.DB.Read(ctx)); err != nil {
		return status, err
	}
	status.Proven, err = identity.HasSignedOn(s.DB.Read(ctx), status.Provider, authz.Admin)
	return status, err
}

// SetUp checks the issuer, and stores the provider.
func (s *Service) SetUp(ctx context.Context, actor authz.Actor, settings Settings) error {
	if err := s.Authorize(actor, authz.ManageSignOn, authz.Org()); err != nil {
		return err
	}
	p, secret, err := settings.clean()
	if err != nil {
		return err
	}
	if _, err := openid.Discover(ctx, s.config.Transport, s.Clock.Now, p.Issuer); err != nil {
		return fault.Field("issuer", "This issuer cannot be used: %s.", text.Clip(strings.TrimSpace(err.Error()), maxReason))
	}
	return s.changeProvider(ctx, actor, func(ch *core.Change, before identity.Provider) error {
		p.PasswordsOff, p.Revision, p.HasSecret = before.PasswordsOff, before.Revision, secret != ""
		newSecret := false
		if settings.ClientSecret != nil {
			// One that cannot be opened is as good as none.
			old, _ := secrets.Kept(ch.Tx, s.config.SecretKeys, secretLabel)
			newSecret = string(old) != secret || p.HasSecret != before.HasSecret
		} else if p.HasSecret = before.HasSecret; p.HasSecret && p.Issuer != before.Issuer {
			return fault.Field("client_secret", "Give the client secret again: the stored one is never sent to another issuer.")
		}
		if newSecret || p.Issuer != before.Issuer || p.ClientID != before.ClientID || p.Scopes != before.Scopes || p.GroupsClaim != before.GroupsClaim {
			if before.PasswordsOff {
				return fault.New(fault.Conflict, "A mistake in this change would lock everyone out. Turn passwords on first, and off again once you have tried it.")
			}
			p.Revision = rand.Text()
		}
		if newSecret {
			if err := secrets.Keep(ch.Tx, s.config.SecretKeys, secretLabel, []byte(secret)); err != nil {
				return err
			}
		}
		if err := identity.SaveProvider(ch.Tx, p); err != nil {
			return err
		}
		after := fieldsOf(p)
		after["secret_changed"] = newSecret
		return ch.Audit(audit.Event{Action: "sign_on.set_up", Target: p.Issuer, Before: fieldsOf(before), After: after})
	})
}

// TurnOff forgets the provider and turns passwords on. Mappings, links and people's roles stay.
func (s *Service) TurnOff(ctx context.Context, actor authz.Actor) error {
	return s.changeProvider(ctx, actor, func(ch *core.Change, p identity.Provider) error {
		if !p.Exists() {
			return errNotSetUp()
		}
		if err := identity.DeleteProvider(ch.Tx); err != nil {
			return err
		}
		if err := secrets.Forget(ch.Tx, secretLabel); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "sign_on.turn_off", Target: p.Issuer, Before: fieldsOf(p)})
	})
}

// SetPasswords turns passwords on or off. Off needs proof that an administrator can get in without one.
func (s *Service) SetPasswords(ctx context.Context, actor authz.Actor, on bool) error {
	return s.changeProvider(ctx, actor, func(ch *core.Change, p identity.Provider) error {
		if p.PasswordsOff != on {
			return nil
		}
		proven, err := identity.HasSignedOn(ch.Tx, p, authz.Admin)
		if err != nil {
			return err
		}
		if !on && !proven {
			return fault.New(fault.Conflict, "Passwords stay on until an administrator has signed in by single sign-on as it is set up now.")
		}
		p.PasswordsOff = !on
		if err := identity.SaveProvider(ch.Tx, p); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "sign_on.set_passwords", Target: p.Issuer, Before: audit.Fields{"passwords": !on}, After: audit.Fields{"passwords": on}})
	})
}

// Untie forgets a person's subject, so that the next one to sign in with their verified address gets the account.
func (s *Service) Untie(ctx context.Context, actor authz.Actor, email string) error {
	return s.changeProvider(ctx, actor, func(ch *core.Change, _ identity.Provider) error {
		email, err := identity.CleanEmail(email)
		if err != nil {
			return err
		}
		user, err := identity.UserByEmail(ch.Tx, email)
		if err != nil {
			return err
		}
		if was, err := identity.Untie(ch.Tx, user.ID); err != nil || !was {
			return cmp.Or(err, error(fault.New(fault.Conflict, "%s has never signed in by single sign-on.", user.Email).At("email")))
		}
		return ch.Audit(audit.Event{Action: "sign_on.untie", Target: user.Email})
	})
}

// changeProvider is for administrators alone: whoever chooses the provider can sign in as anyone.
func (s *Service) changeProvider(ctx context.Context, actor authz.Actor, change func(*core.Change, identity.Provider) error) error {
	if err := s.Authorize(actor, authz.ManageSignOn, authz.Org()); err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		if err := ch.MayGrant(authz.Admin, authz.Org()); err != nil {
			return err
		}
		if err := ch.Lock(providerLock); err != nil {
			return err
		}
		p, err := identity.GetProvider(ch.Tx)
		if err != nil {
			return err
		}
		return change(ch, p)
	})
}

func (in Settings) clean() (p identity.Provider, secret string, err error) {
	take := func(check func(string, string, int) (string, error), field, value string, limit int) string {
		value, problem := check(field, value, limit)
		err = cmp.Or(err, problem)
		return value
	}
	p = identity.Provider{
		Name:        cmp.Or(take(text.Optional, "name", in.Name, maxName), "single sign-on"),
		Issuer:      strings.TrimSuffix(take(text.Required, "issuer", in.Issuer, maxValue), "/.well-known/openid-configuration"),
		ClientID:    take(text.Required, "client_id", in.ClientID, maxValue),
		GroupsClaim: cmp.Or(take(text.Optional, "groups_claim", in.GroupsClaim, maxValue), "groups"),
		Audience:    take(text.Optional, "audience", in.Audience, maxValue),
		OpenToAll:   in.OpenToAll,
	}
	p.Scopes = strings.Join(strings.Fields(strings.ReplaceAll(take(text.Optional, "scopes", in.Scopes, maxValue), ",", " ")), " ")
	if in.ClientSecret != nil {
		secret = take(text.Optional, "client_secret", *in.ClientSecret, maxSecret)
	}
	if err == nil && p.Audience == p.ClientID {
		err = fault.Field("audience", "The audience cannot be the client id, which is the audience of ID tokens.")
	}
	return p, secret, err
}

func fieldsOf(p identity.Provider) audit.Fields {
	if !p.Exists() {
		return nil
	}
	return audit.Fields{
		"name": p.Name, "issuer": p.Issuer, "client_id": p.ClientID, "scopes": p.Scopes, "groups_claim": p.GroupsClaim,
		"audience": p.Audience, "open_to_all": p.OpenToAll, "passwords": !p.PasswordsOff,
	}
}
