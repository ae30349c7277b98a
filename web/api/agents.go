package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// Agent is a program that calls skills for a team.
type Agent struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Key       string     `json:"key,omitempty" doc:"Shown once."`
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at,omitempty"`
}

func (a *API) mountAgents() {
	const tag = "Agents"
	route(a, op{"create-agent", http.MethodPost, "/teams/{team}/agents", http.StatusCreated, tag, "Make an agent and its key"}, a.createAgent)
	route(a, op{"list-agents", http.MethodGet, "/teams/{team}/agents", 0, tag, "List a team's agents"}, a.listAgents)
	action(a, op{"revoke-agent", http.MethodDelete, "/teams/{team}/agents/{id}", 0, tag, "Revoke an agent"}, a.revokeAgent)
}

type createAgentInput struct {
	TeamPath
	Body struct {
		Name string `json:"name"`
	}
}

func (a *API) createAgent(ctx context.Context, actor authz.Actor, in *createAgentInput) (Agent, error) {
	agent, key, err := a.app.Teams.CreateAgent(ctx, actor, in.Team, in.Body.Name)
	return Agent{ID: id(agent.ID), Name: agent.Name, Key: key, CreatedAt: agent.CreatedAt}, err
}

func (a *API) listAgents(ctx context.Context, actor authz.Actor, in *teamList) (List[Agent], error) {
	page, err := a.app.Teams.Agents(ctx, actor, in.Team, in.page())
	return listOf(page, func(agent query.Agent) Agent {
		return Agent{ID: id(agent.ID), Name: agent.Name, CreatedAt: agent.CreatedAt, RevokedAt: agent.RevokedAt}
	}), err
}

func (a *API) revokeAgent(ctx context.Context, actor authz.Actor, in *teamItem) error {
	return a.app.Teams.RevokeAgent(ctx, actor, in.Team, in.number())
}
