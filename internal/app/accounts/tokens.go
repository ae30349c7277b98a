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

// CreateToken makes a personal token that expires after some days, or never if that is 0. The secret is returned once.
func (s *Service) CreateToken(ctx context.Context, actor authz.Actor, email, name string, days int) (token identity.Credential, secret string, err error) {
	user, err := s.accountFor(ctx, actor, email)
	if err != nil {
		return token, "", err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := ch.MayActFor(user); err != nil {
			return err
		}
		token = identity.Credential{Kind: identity.PersonalToken, Name: name, UserID: &user.ID, CreatedBy: actor.UserID, CreatedAt: ch.Now}
		if token.ExpiresAt, err = identity.ExpiryAfter(ch.Now, days); err != nil {
			return err
		}
		if secret, err = identity.Issue(ch.Tx, &token); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "token.create", Target: user.Email, After: audit.Fields{"name": token.Name, "expires_at": token.ExpiresAt}})
	})
	return token, secret, err
}

// Tokens lists a person's tokens, newest first.
func (s *Service) Tokens(ctx context.Context, actor authz.Actor, email string) ([]identity.Credential, error) {
	user, err := s.accountFor(ctx, actor, email)
	if err != nil {
		return nil, err
	}
	return identity.TokensOf(s.DB.Read(ctx), user.ID)
}

// RevokeToken ends one of a person's tokens.
func (s *Service) RevokeToken(ctx context.Context, actor authz.Actor, email string, id int64) error {
	tokens, err := s.Tokens(ctx, actor, email)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(tokens, func(t identity.Credential) bool { return t.ID == id })
	if i < 0 {
		return fault.New(fault.NotFound, "This person has no token %d.", id)
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		if err := identity.DeleteCredential(ch.Tx, id); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "token.revoke", Target: email, Before: audit.Fields{"name": tokens[i].Name}})
	})
}

// accountFor authorises before it reports a missing person, so that addresses cannot be probed.
func (s *Service) accountFor(ctx context.Context, actor authz.Actor, email string) (identity.User, error) {
	user, findErr := identity.UserByEmail(s.DB.Read(ctx), email)
	if findErr != nil && !fault.Is(findErr, fault.NotFound) {
		return user, findErr
	}
	if err := s.Authorize(actor, authz.ManageAccount, authz.Person(user.ID)); err != nil {
		return user, err
	}
	return user, findErr
}
