package access

import (
	"context"
	"strconv"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

const maxWho = 300

// Grant gives a named role to the person, agent or team that who names.
func (s *Service) Grant(ctx context.Context, actor authz.Actor, name, who string) (holder query.RoleHolder, err error) {
	err = s.changeRoles(ctx, actor, func(ch *core.Change, granter authz.Actor) error {
		role, err := s.Policy.Role(ch.Tx, name)
		if err != nil {
			return err
		}
		if role.Kind != authz.Named {
			return fault.New(fault.Conflict, "%s is not a named role. Give it on the page of people, or of a team's members.", role.Name)
		}
		if err := s.MayChange(granter, role); err != nil {
			return err
		}
		found, err := findParty(ch.Tx, who)
		if err != nil {
			return err
		}
		grant := authz.RoleGrant{Role: role.Name}
		switch {
		case found.user.ID != 0:
			grant.UserID = &found.user.ID
		case found.agent.RevokedAt != nil:
			return fault.Field("who", "The agent %s is revoked.", found.agent.Name)
		case found.agent.ID != 0:
			grant.AgentID = &found.agent.ID
		default:
			grant.TeamID = &found.team.ID
		}
		if isNew, err := authz.CreateGrant(ch.Tx, &grant); err != nil {
			return err
		} else if !isNew {
			return fault.New(fault.Conflict, "%s already holds %s.", strings.TrimSpace(who), role.Name).At("who")
		}
		if holder, err = query.RoleGrant(ch.Tx, role.Name, grant.ID); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "role.grant", TeamID: holder.TeamID, Target: holder.Who, After: audit.Fields{"role": role.Name}})
	})
	return holder, err
}

// Revoke takes a named role from one of its holders.
func (s *Service) Revoke(ctx context.Context, actor authz.Actor, name string, grantID int64) error {
	return s.changeRoles(ctx, actor, func(ch *core.Change, granter authz.Actor) error {
		role, err := s.roleToChange(ch, granter, name)
		if err != nil {
			return err
		}
		holder, err := query.RoleGrant(ch.Tx, role.Name, grantID)
		if err != nil {
			return err
		}
		if err := authz.DeleteGrant(ch.Tx, grantID); err != nil {
			return err
		}
		return ch.Audit(lossOf(role, holder, ""))
	})
}

// party is a person, an agent or a team. The other two are zero.
type party struct {
	user  identity.User
	agent identity.Agent
	team  identity.Team
}

// findParty reads a mail address, "TEAM/AGENT", a team's slug, or an id as the audit log writes it.
func findParty(tx db.Tx, who string) (found party, err error) {
	if who, err = text.Required("who", who, maxWho); err != nil {
		return found, err
	}
	slug, name, isAgent := strings.Cut(who, "/")
	number, numberErr := strconv.ParseInt(strings.TrimPrefix(who, "agent:"), 10, 64)
	if strings.Contains(who, "@") {
		found.user, err = identity.UserByEmail(tx, strings.TrimPrefix(who, "user:"))
	}
	switch {
	case found.user.ID != 0:
	case strings.HasPrefix(who, "agent:") && numberErr == nil:
		found.agent, err = identity.AgentByID(tx, number)
	case isAgent:
		found.agent, err = agentNamed(tx, strings.TrimSpace(slug), strings.TrimSpace(name))
	case err == nil:
		found.team, err = identity.TeamBySlug(tx, who)
	}
	return found, onField("who", err)
}

func agentNamed(tx db.Tx, slug, name string) (agent identity.Agent, err error) {
	team, err := identity.TeamBySlug(tx, slug)
	if err != nil {
		return agent, err
	}
	agents, err := identity.AgentsNamed(tx, team.ID, name)
	switch {
	case err != nil:
		return agent, err
	case len(agents) == 0:
		return agent, fault.Field("who", "%s has no active agent %q.", team.Name, name)
	case len(agents) > 1:
		return agent, fault.Field("who", "%s has %d agents named %q. Name one by its id, such as agent:%d or agent:%d.", team.Name, len(agents), name, agents[0].ID, agents[1].ID)
	}
	return agents[0], nil
}

// onField makes something that was not found the fault of the field that named it.
func onField(field string, err error) error {
	if fault.Is(err, fault.NotFound) {
		return fault.Field(field, "%s", fault.From(err).Message)
	}
	return err
}
