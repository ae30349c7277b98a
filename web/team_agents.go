package web

import (
	"skillyard/internal/authz"
	"skillyard/views"
)

func showAgents(v *visit) error { return drawAgents(v, "", "") }

func drawAgents(v *visit, newAgent, key string) error {
	agents, err := v.app.Teams.Agents(v.ctx, v.actor, v.team.Slug, v.paging())
	if err != nil {
		return err
	}
	page := views.AgentsPage{
		Team: v.team, Agents: agents.Items, Pages: v.pages(agents.Next), NewAgent: newAgent, NewKey: key, Form: v.form, Origin: v.origin(), Now: v.app.Clock.Now(),
		MayManage: v.mayInTeam(authz.ManageAgents), MayReadCalls: v.mayInTeam(authz.ReadCalls),
	}
	return v.page("Agents · "+v.team.Name, views.Agents(page))
}

func createAgent(v *visit) error {
	agent, key, err := v.app.Teams.CreateAgent(v.ctx, v.actor, v.team.Slug, v.FormValue("name"), v.span("expires_in_days"))
	if err != nil {
		return v.refuse(err, showAgents)
	}
	return drawAgents(v, agent.Name, key)
}

func revokeAgent(v *visit) error {
	return v.finish(v.app.Teams.RevokeAgent(v.ctx, v.actor, v.team.Slug, v.id()), v.teamURL("/agents"), "The agent's key no longer works.")
}
