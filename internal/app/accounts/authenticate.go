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
	if err != nil || h.session != session || h.expiresAt != nil && !s.Clock.Now().Before(*h.expiresAt) {
		return authz.Actor{}, fault.New(fault.Unauthenticated, "%s", refusal)
	}
	return h.actor, nil
}

func holderOf(tx db.Tx, secret string) (holder, error) {
	credential, err := identity.CredentialFor(tx, secret)
	if err != nil {
		return holder{}, err
	}
	h := holder{session: credential.Kind == identity.Session, expiresAt: credential.ExpiresAt}
	if credential.AgentID != nil {
		h.actor, err = agentActor(tx, *credential.AgentID)
	} else {
		h.actor, err = personActor(tx, *credential.UserID)
	}
	return h, err
}

func agentActor(tx db.Tx, id int64) (authz.Actor, error) {
	agent, err := identity.AgentByID(tx, id)
	if err != nil {
		return authz.Actor{}, err
	}
	team, err := identity.TeamByID(tx, agent.TeamID)
	seat := authz.Seat{TeamID: team.ID, Slug: team.Slug, Name: team.Name, Role: authz.AgentRole}
	return authz.Actor{
		AgentID: agent.ID, Name: agent.Name, Teams: []authz.Seat{seat},
		ToolMode: agent.ToolMode, MaxResultChars: agent.MaxResultChars, MaxResultItems: agent.MaxResultItems,
	}, err
}

func personActor(tx db.Tx, id int64) (authz.Actor, error) {
	user, err := identity.UserByID(tx, id)
	if err != nil {
		return authz.Actor{}, err
	}
	actor := actingAs(user, "")
	seats, err := identity.SeatsOf(tx, id)
	for _, seat := range seats {
		actor.Teams = append(actor.Teams, authz.Seat(seat))
	}
	return actor, err
}

// actingAs names a person in the audit log before they have a session.
func actingAs(user identity.User, address string) authz.Actor {
	return authz.Actor{UserID: user.ID, Name: user.Name, Email: user.Email, Role: user.Role, Address: address}
}
