package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/teams"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/query"
)

// Agent is a program that calls skills for a team.
type Agent struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Key       string     `json:"key,omitempty" doc:"Shown once."`
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at,omitempty"`

	ToolMode       string `json:"tool_mode" enum:"all,search"`
	MaxResultChars int    `json:"max_result_chars"`
	MaxResultItems int    `json:"max_result_items"`

	Limited    bool     `json:"limited" doc:"Whether it may call only its packs, skills and categories."`
	Packs      []string `json:"packs" nullable:"false"`
	Skills     []string `json:"skills" nullable:"false"`
	Categories []string `json:"categories" nullable:"false"`
}

func (a Agent) with(s identity.AgentSettings, access query.AgentAccess) Agent {
	a.Limited, a.Packs, a.Skills, a.Categories = access.Limited, query.Names(access.Packs), query.Names(access.Skills), append([]string{}, access.Categories...)
	a.ToolMode, a.MaxResultChars, a.MaxResultItems = s.ToolMode, s.MaxResultChars, s.MaxResultItems
	return a
}

func (a *API) mountAgents() {
	const tag = "Agents"
	route(a, op{"create-agent", http.MethodPost, "/teams/{team}/agents", http.StatusCreated, tag, "Make an agent and its key"}, a.createAgent)
	route(a, op{"list-agents", http.MethodGet, "/teams/{team}/agents", 0, tag, "List a team's agents"}, a.listAgents)
	route(a, op{"configure-agent", http.MethodPatch, "/teams/{team}/agents/{id}", 0, tag, "Change an agent's settings"}, a.configureAgent)
	action(a, op{"revoke-agent", http.MethodDelete, "/teams/{team}/agents/{id}", 0, tag, "Revoke an agent"}, a.revokeAgent)
}

type createAgentInput struct {
	TeamPath
	Body struct {
		Name          string `json:"name"`
		ExpiresInDays int    `json:"expires_in_days,omitempty" doc:"Up to 3650. Without it, the key never expires."`
	}
}

func (a *API) createAgent(ctx context.Context, actor authz.Actor, in *createAgentInput) (Agent, error) {
	agent, key, err := a.app.Teams.CreateAgent(ctx, actor, in.Team, in.Body.Name, in.Body.ExpiresInDays)
	return Agent{ID: id(agent.ID), Name: agent.Name, Key: key, CreatedAt: agent.CreatedAt}.with(agent.AgentSettings, query.AgentAccess{}), err
}

func (a *API) listAgents(ctx context.Context, actor authz.Actor, in *teamList) (List[Agent], error) {
	page, err := a.app.Teams.Agents(ctx, actor, in.Team, in.page())
	return listOf(page, func(agent query.Agent) Agent {
		return Agent{ID: id(agent.ID), Name: agent.Name, CreatedAt: agent.CreatedAt, RevokedAt: agent.RevokedAt}.with(agent.AgentSettings, agent.AgentAccess)
	}), err
}

type configureAgentInput struct {
	TeamPath
	IDPath
	Body struct {
		ToolMode       *string `json:"tool_mode,omitempty" doc:"Over MCP, all shows a tool for each skill; search shows find_skills, describe_skill and call_skill."`
		MaxResultChars *int    `json:"max_result_chars,omitempty" doc:"A longer result is cut. 0 is no limit."`
		MaxResultItems *int    `json:"max_result_items,omitempty" doc:"A longer list in a result is cut. 0 is no limit."`

		Limited    *bool     `json:"limited,omitempty" doc:"Sending any of the three lists makes it true. False empties them, and lets the agent call all that its team may."`
		Packs      *[]string `json:"packs,omitempty" doc:"Names of the team's packs."`
		Skills     *[]string `json:"skills,omitempty" doc:"Names of skills that the team owns or subscribes to."`
		Categories *[]string `json:"categories,omitempty" doc:"Each gives all that the team may call in it, now or later."`
	}
}

func (a *API) configureAgent(ctx context.Context, actor authz.Actor, in *configureAgentInput) (Agent, error) {
	agent, err := a.app.Teams.ConfigureAgent(ctx, actor, in.Team, in.number(), teams.AgentChanges(in.Body))
	return Agent{ID: id(agent.ID), Name: agent.Name, CreatedAt: agent.CreatedAt}.with(agent.AgentSettings, agent.AgentAccess), err
}

func (a *API) revokeAgent(ctx context.Context, actor authz.Actor, in *teamItem) error {
	return a.app.Teams.RevokeAgent(ctx, actor, in.Team, in.number())
}
