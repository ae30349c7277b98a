package identity

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/text"
)

// Agent is a program that calls skills for a team. A revoked one is kept, because the ledger names it.
type Agent struct {
	ID        int64
	TeamID    int64
	Name      string
	CreatedAt time.Time
	RevokedAt *time.Time
	AgentSettings
}

// CreateAgent stores a new agent and returns its key, which is not kept.
func CreateAgent(tx db.Tx, agent *Agent, byUserID int64, expiresAt *time.Time) (key string, err error) {
	if agent.Name, err = text.Required("name", agent.Name, maxName); err != nil {
		return "", err
	}
	agent.ToolMode = AllTools
	if err := tx.Create(agent).Error; err != nil {
		return "", err
	}
	return Issue(tx, &Credential{Kind: AgentKey, AgentID: &agent.ID, CreatedBy: byUserID, CreatedAt: agent.CreatedAt, ExpiresAt: expiresAt})
}

// AgentByID finds an agent, revoked or not.
func AgentByID(tx db.Tx, id int64) (agent Agent, err error) {
	err = tx.Take(&agent, id).Error
	return agent, db.OrNotFound(err, "There is no agent %d.", id)
}

// ActiveAgent finds one of a team's agents that is not revoked.
func ActiveAgent(tx db.Tx, teamID, id int64) (agent Agent, err error) {
	err = tx.Take(&agent, "id = ? AND team_id = ? AND revoked_at IS NULL", id, teamID).Error
	return agent, db.OrNotFound(err, "This team has no active agent %d.", id)
}

// RevokeAgent ends an agent's keys for good.
func RevokeAgent(tx db.Tx, id int64, now time.Time) error {
	// The agent first, so that a rotation under way ends before its keys are deleted.
	if err := tx.Model(&Agent{ID: id}).Update("revoked_at", now).Error; err != nil {
		return err
	}
	return tx.Delete(&Credential{}, "agent_id = ?", id).Error
}
