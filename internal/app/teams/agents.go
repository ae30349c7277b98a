package teams

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// CreateAgent makes an agent whose key expires after some days, or never if that is 0. The key is returned once.
func (s *Service) CreateAgent(ctx context.Context, actor authz.Actor, slug, name string, days int) (agent identity.Agent, key string, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageAgents, slug)
	if err != nil {
		return agent, "", err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := team.CheckOpen(); err != nil {
			return err
		}
		expiresAt, err := identity.ExpiryAfter(ch.Now, days)
		if err != nil {
			return err
		}
		agent = identity.Agent{TeamID: team.ID, Name: name, CreatedAt: ch.Now}
		if key, err = identity.CreateAgent(ch.Tx, &agent, actor.UserID, expiresAt); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "agent.create", TeamID: team.ID, Target: agent.Name, After: audit.Fields{"id": agent.ID, "expires_at": expiresAt}})
	})
	return agent, key, err
}

// RevokeAgent stops an agent's key from working. Its past calls and charges stay.
func (s *Service) RevokeAgent(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageAgents, slug)
	if err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		agent, err := identity.ActiveAgent(ch.Tx, team.ID, id)
		if err != nil {
			return err
		}
		if err := identity.RevokeAgent(ch.Tx, agent.ID, ch.Now); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "agent.revoke", TeamID: team.ID, Target: agent.Name, Before: audit.Fields{"id": agent.ID}})
	})
}

// Agents lists a team's agents, revoked ones too, newest first.
func (s *Service) Agents(ctx context.Context, actor authz.Actor, slug string, page paging.Request) (paging.Page[query.Agent], error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return paging.Page[query.Agent]{}, err
	}
	return query.Agents(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadTeam), team.ID, page)
}
