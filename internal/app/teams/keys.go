package teams

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

const maxOverlapHours = 30 * 24

// Rotation is the terms of an agent's next key.
type Rotation struct {
	// OverlapHours is how long its present keys go on working. 0 ends them at once.
	OverlapHours int
	// Days is how long the new key lasts, where 0 is for ever. nil is as long as the last one did.
	Days *int
}

// Keys lists an agent's keys, newest first.
func (s *Service) Keys(ctx context.Context, actor authz.Actor, slug string, agentID int64) (agent identity.Agent, keys []identity.Credential, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return agent, nil, err
	}
	if agent, err = identity.ActiveAgent(s.DB.Read(ctx), team.ID, agentID); err != nil {
		return agent, nil, err
	}
	keys, err = identity.KeysOf(s.DB.Read(ctx), agent.ID)
	return agent, keys, err
}

// RotateKey gives an agent a new key, whose secret is returned once.
func (s *Service) RotateKey(ctx context.Context, actor authz.Actor, slug string, agentID int64, r Rotation) (key identity.Credential, secret string, err error) {
	err = s.changeKeys(ctx, actor, slug, agentID, func(ch *core.Change, agent identity.Agent, keys []identity.Credential) error {
		if err := identity.NeedOpen(ch.Tx, agent.TeamID); err != nil {
			return err
		}
		if r.OverlapHours < 0 || r.OverlapHours > maxOverlapHours {
			return fault.Field("overlap_hours", "The overlap is from 0 to %d hours.", maxOverlapHours)
		}
		days, before := 0, audit.Fields{"id": agent.ID}
		if len(keys) > 0 {
			days, before = keys[0].LifetimeDays(), keyFields(keys[0])
		}
		if r.Days != nil {
			days = *r.Days
		}
		key = identity.Credential{Kind: identity.AgentKey, AgentID: &agent.ID, CreatedBy: actor.UserID, CreatedAt: ch.Now}
		if key.ExpiresAt, err = identity.ExpiryAfter(ch.Now, days); err != nil {
			return err
		}
		if err := identity.RetireKeys(ch.Tx, agent.ID, ch.Now, ch.Now.Add(time.Duration(r.OverlapHours)*time.Hour)); err != nil {
			return err
		}
		if secret, err = identity.Issue(ch.Tx, &key); err != nil {
			return err
		}
		after := keyFields(key)
		after["overlap_hours"] = r.OverlapHours
		return ch.Audit(audit.Event{Action: "key.rotate", TeamID: agent.TeamID, Target: agent.Name, Before: before, After: after})
	})
	return key, secret, err
}

// RevokeKey ends one of an agent's keys, as when its overlap is no longer needed.
func (s *Service) RevokeKey(ctx context.Context, actor authz.Actor, slug string, agentID, keyID int64) error {
	return s.changeKeys(ctx, actor, slug, agentID, func(ch *core.Change, agent identity.Agent, keys []identity.Credential) error {
		i := slices.IndexFunc(keys, func(k identity.Credential) bool { return k.ID == keyID })
		if i < 0 {
			return fault.New(fault.NotFound, "%s has no key %d.", agent.Name, keyID)
		}
		if err := identity.DeleteCredential(ch.Tx, keyID); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "key.revoke", TeamID: agent.TeamID, Target: agent.Name, Before: keyFields(keys[i])})
	})
}

// changeKeys locks the agent, so that its rotations and its revocation take turns.
func (s *Service) changeKeys(ctx context.Context, actor authz.Actor, slug string, agentID int64, fn func(*core.Change, identity.Agent, []identity.Credential) error) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageAgents, slug)
	if err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		agent, err := identity.ActiveAgent(db.Tx{DB: ch.Clauses(clause.Locking{Strength: "NO KEY UPDATE"})}, team.ID, agentID)
		if err != nil {
			return err
		}
		keys, err := identity.KeysOf(ch.Tx, agent.ID)
		if err != nil {
			return err
		}
		return fn(ch, agent, keys)
	})
}

func keyFields(key identity.Credential) audit.Fields {
	return audit.Fields{"id": *key.AgentID, "key_id": key.ID, "expires_at": key.ExpiresAt}
}
