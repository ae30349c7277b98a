package accounts

import (
	"context"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// holder is who a secret stands for.
type holder struct {
	actor     authz.Actor
	session   bool
	expiresAt *time.Time
	usage     *usage
}

// AuthenticateBearer returns the holder of a person's token or an agent's key.
func (s *Service) AuthenticateBearer(ctx context.Context, secret string) (authz.Actor, error) {
	if secret == "" {
		return authz.Actor{}, fault.New(fault.Unauthenticated, `Send a token or an agent's key in the header "Authorization: Bearer …".`)
	}
	return s.authenticate(ctx, secret, false, "That key or token is not known. It may have been revoked.")
}

// AuthenticateSession returns the person who is signed in with a session's secret.
func (s *Service) AuthenticateSession(ctx context.Context, secret string) (authz.Actor, error) {
	return s.authenticate(ctx, secret, true, "Sign in to go on.")
}

func (s *Service) authenticate(ctx context.Context, secret string, session bool, refusal string) (authz.Actor, error) {
	h, err := s.holders.Get(identity.Hash(secret), func() (holder, error) { return holderOf(s.DB.Read(ctx), secret) })
	if err != nil && !fault.Is(err, fault.NotFound) {
		return authz.Actor{}, err
	}
	if err != nil || h.session != session {
		return authz.Actor{}, fault.New(fault.Unauthenticated, "%s", refusal)
	}
	now := s.Clock.Now()
	if h.expiresAt != nil && !now.Before(*h.expiresAt) {
		if !session {
			refusal = "That key or token expired on " + moment(*h.expiresAt) + ". Use a newer one, or make one in the portal."
		}
		return authz.Actor{}, fault.New(fault.Unauthenticated, "%s", refusal)
	}
	s.uses.note(h.usage, now)
	return h.actor, nil
}

func holderOf(tx db.Tx, secret string) (holder, error) {
	credential, err := identity.CredentialFor(tx, secret)
	if err != nil {
		return holder{}, err
	}
	h := holder{session: credential.Kind == identity.Session, expiresAt: credential.ExpiresAt, usage: &usage{credentialID: credential.ID}}
	if credential.AgentID != nil {
		h.actor, err = agentActor(tx, *credential.AgentID)
	} else {
		h.actor, err = personActor(tx, *credential.UserID)
	}
	if !h.session {
		h.actor.CredentialID = credential.ID
	}
	return h, err
}
