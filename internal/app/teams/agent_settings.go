package teams

import (
	"context"
	"fmt"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
)

// AgentChanges is new settings for an agent. A nil field stays as it is.
type AgentChanges struct {
	ToolMode                       *string
	MaxResultChars, MaxResultItems *int
}

// Agent returns one of a team's active agents, to those who may change it.
func (s *Service) Agent(ctx context.Context, actor authz.Actor, slug string, id int64) (identity.Agent, error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageAgents, slug)
	if err != nil {
		return identity.Agent{}, err
	}
	return identity.ActiveAgent(s.DB.Read(ctx), team.ID, id)
}

// ConfigureAgent changes how an agent sees its skills and how large its results may be, from its next request on.
func (s *Service) ConfigureAgent(ctx context.Context, actor authz.Actor, slug string, id int64, changes AgentChanges) (agent identity.Agent, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageAgents, slug)
	if err != nil {
		return agent, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if err := ch.Lock(fmt.Sprint("agent/", id)); err != nil {
			return err
		}
		if agent, err = identity.ActiveAgent(ch.Tx, team.ID, id); err != nil {
			return err
		}
		before := agent.AgentSettings
		assign(&agent.ToolMode, changes.ToolMode)
		assign(&agent.MaxResultChars, changes.MaxResultChars)
		assign(&agent.MaxResultItems, changes.MaxResultItems)
		if agent.AgentSettings == before {
			return nil
		}
		if err := identity.SaveAgentSettings(ch.Tx, id, agent.AgentSettings); err != nil {
			return err
		}
		return ch.Audit(audit.Event{
			Action: "agent.configure", TeamID: team.ID, Target: agent.Name, Before: agentFields(id, before), After: agentFields(id, agent.AgentSettings),
		})
	})
	return agent, err
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func agentFields(id int64, s identity.AgentSettings) audit.Fields {
	return audit.Fields{"id": id, "tool_mode": s.ToolMode, "max_result_chars": s.MaxResultChars, "max_result_items": s.MaxResultItems}
}
