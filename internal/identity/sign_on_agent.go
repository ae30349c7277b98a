package identity

import (
	"strconv"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// The claims of an access token by which an agent can be linked.
const (
	BySubject  = "subject"
	ByClientID = "client_id"
)

// AgentLink lets the provider's access tokens with one subject or client id stand for an agent.
type AgentLink struct {
	ID          int64
	Kind, Value string
	AgentID     int64
	AgentName   string
	TeamID      int64
	Team        string
}

const selectAgentLinks = `SELECT l.id, l.kind, l.value, l.agent_id, a.name AS agent_name, a.team_id, t.slug AS team
	FROM sign_on_agents l JOIN agents a ON a.id = l.agent_id JOIN teams t ON t.id = a.team_id WHERE l.issuer = ? AND a.revoked_at IS NULL `

// AgentLinks lists an issuer's links to agents that are not revoked.
func AgentLinks(tx db.Tx, issuer string) (all []AgentLink, err error) {
	err = tx.Raw(selectAgentLinks+"ORDER BY t.slug, a.name, l.id", issuer).Scan(&all).Error
	return all, err
}

// AgentLinkByID finds one of AgentLinks.
func AgentLinkByID(tx db.Tx, issuer string, id int64) (link AgentLink, err error) {
	if err = tx.Raw(selectAgentLinks+"AND l.id = ?", issuer, id).Scan(&link).Error; err == nil && link.ID == 0 {
		err = fault.New(fault.NotFound, "There is no link %d.", id)
	}
	return link, err
}

// LinkedAgent finds the agent for a token, revoked or not, so that a revoked subject does not fall back on its client's agent.
func LinkedAgent(tx db.Tx, issuer, subject, clientID string) (agent Agent, err error) {
	err = tx.Take(&agent, `id = (SELECT agent_id FROM sign_on_agents WHERE issuer = ? AND (kind, value) IN (('subject', ?), ('client_id', ?))
		ORDER BY kind = 'subject' DESC LIMIT 1)`, issuer, subject, clientID).Error
	return agent, db.OrNotFound(err, "No agent is linked to that token.")
}

// CreateAgentLink stores a link, in place of one to an agent that was revoked.
func CreateAgentLink(tx db.Tx, issuer string, link *AgentLink) error {
	err := tx.Raw(`INSERT INTO sign_on_agents AS l (issuer, kind, value, agent_id) VALUES (?, ?, ?, ?)
		ON CONFLICT (issuer, kind, value) DO UPDATE SET agent_id = excluded.agent_id
		WHERE (SELECT revoked_at IS NOT NULL FROM agents WHERE id = l.agent_id) RETURNING id`, issuer, link.Kind, link.Value, link.AgentID).Scan(&link.ID).Error
	if err == nil && link.ID == 0 {
		return fault.New(fault.Conflict, "%q is already linked to an agent. Remove that link first.", link.Value).At("value")
	}
	return err
}

// DeleteAgentLink removes a link.
func DeleteAgentLink(tx db.Tx, id int64) error {
	return tx.Exec("DELETE FROM sign_on_agents WHERE id = ?", id).Error
}

// ActiveAgentCalled finds one of a team's agents by its id or else its name.
func ActiveAgentCalled(tx db.Tx, teamID int64, idOrName string) (Agent, error) {
	idOrName, err := text.Required("agent", idOrName, maxName)
	if err != nil {
		return Agent{}, err
	}
	id, _ := strconv.ParseInt(idOrName, 10, 64)
	if agent, err := ActiveAgent(tx, teamID, id); !fault.Is(err, fault.NotFound) {
		return agent, err
	}
	var named []Agent
	if err := tx.Order("id").Limit(2).Find(&named, "team_id = ? AND revoked_at IS NULL AND lower(name) = lower(?)", teamID, idOrName).Error; err != nil {
		return Agent{}, err
	}
	switch len(named) {
	case 0:
		return Agent{}, fault.Field("agent", "The team has no active agent %q.", idOrName)
	case 1:
		return named[0], nil
	}
	return Agent{}, fault.Field("agent", "Several of the team's agents are called %q. Give its id, such as %d or %d.", idOrName, named[0].ID, named[1].ID)
}
