package teams

import (
	"context"
	"reflect"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/query"
	"skillyard/internal/toolset"
)

// AgentChanges is new settings for an agent. A nil field stays as it is.
type AgentChanges struct {
	ToolMode                       *string
	MaxResultChars, MaxResultItems *int
	// Limited becomes true when any of the lists is sent. Only false lifts a limit, and it empties them.
	Limited                   *bool
	Packs, Skills, Categories *[]string
}

// Agent is an agent and what it has been given.
type Agent struct {
	identity.Agent
	query.AgentAccess
}

// Agent returns one of a team's active agents, to those who may change it.
func (s *Service) Agent(ctx context.Context, actor authz.Actor, slug string, id int64) (Agent, error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageAgents, slug)
	if err != nil {
		return Agent{}, err
	}
	return readAgent(s.DB.Read(ctx), team.ID, id)
}

func readAgent(tx db.Tx, teamID, id int64) (agent Agent, err error) {
	if agent.Agent, err = identity.ActiveAgent(tx, teamID, id); err == nil {
		agent.AgentAccess, err = query.AccessOf(tx, id)
	}
	return agent, err
}

// ConfigureAgent changes what an agent may call, how it sees its skills and how large its results
// may be, from its next request on.
func (s *Service) ConfigureAgent(ctx context.Context, actor authz.Actor, slug string, id int64, changes AgentChanges) (agent Agent, err error) {
	err = s.changeToolsets(ctx, actor, slug, func(ch *core.Change, teamID int64) error {
		if agent, err = readAgent(ch.Tx, teamID, id); err != nil {
			return err
		}
		before := agentFields(agent)
		assign(&agent.ToolMode, changes.ToolMode)
		assign(&agent.MaxResultChars, changes.MaxResultChars)
		assign(&agent.MaxResultItems, changes.MaxResultItems)
		if err := identity.SaveAgentSettings(ch.Tx, id, agent.AgentSettings); err != nil {
			return err
		}
		if err := saveLimit(ch.Tx, agent, changes); err != nil {
			return err
		}
		if agent, err = readAgent(ch.Tx, teamID, id); err != nil || reflect.DeepEqual(before, agentFields(agent)) {
			return err
		}
		return ch.Audit(audit.Event{Action: "agent.configure", TeamID: teamID, Target: agent.Name, Before: before, After: agentFields(agent)})
	})
	return agent, err
}

func saveLimit(tx db.Tx, agent Agent, changes AgentChanges) error {
	sent, named := false, 0
	for _, list := range []*[]string{changes.Packs, changes.Skills, changes.Categories} {
		if list != nil {
			sent, named = true, named+len(*list)
		}
	}
	switch lift := changes.Limited != nil && !*changes.Limited; {
	case lift && named > 0:
		return fault.Field("limited", "An agent that is not limited may call all that its team may. Leave out either limited or the packs, skills and categories.")
	case lift:
		return toolset.LiftLimit(tx, agent.ID)
	case changes.Limited == nil && !sent:
		return nil
	}
	choices, err := choicesOf(tx, agent.TeamID)
	if err != nil {
		return err
	}
	packs, err := packKind.pick(changes.Packs, agent.Packs, choices.Packs)
	if err != nil {
		return err
	}
	skills, err := skillKind.pick(changes.Skills, agent.Skills, choices.Skills)
	if err != nil {
		return err
	}
	categories, err := categoryKind.pick(changes.Categories, unnumbered(agent.Categories), unnumbered(choices.Categories))
	if err != nil {
		return err
	}
	return toolset.SetLimit(tx, agent.ID, idsOf(packs), idsOf(skills), query.Names(categories))
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func agentFields(a Agent) audit.Fields {
	return audit.Fields{
		"id": a.ID, "tool_mode": a.ToolMode, "max_result_chars": a.MaxResultChars, "max_result_items": a.MaxResultItems,
		"limited": a.Limited, "packs": query.Names(a.Packs), "skills": query.Names(a.Skills), "categories": append([]string{}, a.Categories...),
	}
}
