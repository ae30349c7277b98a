package signon

import (
	"context"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/internal/text"
)

// holder is the agent that an access token stands for, until the token expires.
type holder struct {
	actor  authz.Actor
	expiry time.Time
}

// AuthenticateToken returns the agent that one of the provider's access tokens stands for.
func (s *Service) AuthenticateToken(ctx context.Context, token string) (authz.Actor, error) {
	h, err := s.holders.Get(identity.Hash(token), func() (holder, error) { return s.holderOf(ctx, token) })
	if err != nil {
		return authz.Actor{}, err
	}
	if !s.Clock.Now().Before(h.expiry) {
		return authz.Actor{}, refuseToken("it has expired")
	}
	return h.actor, nil
}

func (s *Service) holderOf(ctx context.Context, token string) (holder, error) {
	p, err := s.current(ctx)
	if err != nil {
		return holder{}, err
	}
	provider, err := s.reach(ctx, p)
	if err != nil {
		return holder{}, err
	}
	audiences := []string{s.PublicURL, s.PublicURL + "/", s.PublicURL + "/mcp"}
	if p.Audience != "" {
		audiences = append([]string{p.Audience}, audiences...)
	}
	access, err := provider.CheckAccessToken(ctx, token, audiences)
	if err != nil {
		return holder{}, refuseToken(err.Error())
	}
	subject, client := text.Clip(access.Subject, maxValue), text.Clip(access.ClientID, maxValue)
	agent, err := identity.LinkedAgent(s.DB.Read(ctx), p.Issuer, subject, client)
	if fault.Is(err, fault.NotFound) {
		return holder{}, fault.New(fault.Unauthenticated, "No agent is linked to the subject %q or the client id %q. An administrator can link one.", subject, client)
	} else if err != nil {
		return holder{}, err
	}
	if agent.RevokedAt != nil {
		return holder{}, refuseToken("its agent was revoked")
	}
	actor, err := core.AgentActor(s.DB.Read(ctx), agent)
	return holder{actor: actor, expiry: access.Expiry}, err
}

func refuseToken(reason string) error {
	return fault.New(fault.Unauthenticated, "That token is refused: %s.", reason)
}

// AgentLinks lists the agents that the provider's tokens stand for.
func (s *Service) AgentLinks(ctx context.Context, actor authz.Actor, page paging.Request) (none paging.Page[identity.AgentLink], err error) {
	status, err := s.Status(ctx, actor)
	if err != nil {
		return none, err
	}
	all, err := identity.AgentLinks(s.DB.Read(ctx), status.Issuer)
	if err != nil {
		return none, err
	}
	return paging.Slice(page, all)
}

// LinkAgent lets tokens with a subject or client id stand for a team's agent, which is given by id or name.
func (s *Service) LinkAgent(ctx context.Context, actor authz.Actor, slug, agentName, kind, value string) (link identity.AgentLink, err error) {
	status, err := s.Status(ctx, actor)
	if err != nil {
		return link, err
	}
	if !status.Exists() {
		return link, fault.New(fault.Conflict, "Set up the provider first: a link is to one of its subjects or clients.")
	}
	if kind != identity.BySubject && kind != identity.ByClientID {
		return link, fault.Field("kind", "A link is by subject or by client_id.")
	}
	if value, err = text.Required("value", value, maxValue); err != nil {
		return link, err
	}
	if kind == identity.ByClientID && value == status.ClientID {
		return link, fault.Field("value", "That is the client through which people sign in. Give the agent a client of its own.")
	}
	team, err := s.teamNamed(ctx, slug)
	if err != nil {
		return link, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		agent, err := identity.ActiveAgentCalled(ch.Tx, team.ID, agentName)
		if err != nil {
			return err
		}
		link = identity.AgentLink{Kind: kind, Value: value, AgentID: agent.ID, AgentName: agent.Name, TeamID: team.ID, Team: team.Slug}
		if err := identity.CreateAgentLink(ch.Tx, status.Issuer, &link); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "sign_on.link_agent", TeamID: team.ID, Target: agent.Name, After: audit.Fields{"id": agent.ID, kind: value}})
	})
	return link, err
}

// UnlinkAgent ends a link at once. The agent's own keys go on working.
func (s *Service) UnlinkAgent(ctx context.Context, actor authz.Actor, id int64) error {
	status, err := s.Status(ctx, actor)
	if err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		link, err := identity.AgentLinkByID(ch.Tx, status.Issuer, id)
		if err != nil {
			return err
		}
		if err := identity.DeleteAgentLink(ch.Tx, id); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "sign_on.unlink_agent", TeamID: link.TeamID, Target: link.AgentName, Before: audit.Fields{"id": link.AgentID, link.Kind: link.Value}})
	})
}

// teamNamed finds the team in a form's field.
func (s *Service) teamNamed(ctx context.Context, slug string) (identity.Team, error) {
	slug, err := text.Required("team", slug, maxValue)
	if err != nil {
		return identity.Team{}, err
	}
	team, err := identity.TeamBySlug(s.DB.Read(ctx), slug)
	if fault.Is(err, fault.NotFound) {
		return team, fault.Field("team", "There is no team with the slug %q.", slug)
	}
	return team, err
}
