package toolset

import (
	"fmt"

	"skillyard/internal/db"
)

// Limit narrows what a team may call. It never adds to it. A nil Limit narrows nothing.
type Limit struct{ skills map[int64]bool }

// Allows reports whether a skill is within the limit.
func (l *Limit) Allows(skillID int64) bool { return l == nil || l.skills[skillID] }

// LimitOf reads an agent's limit, with its packs opened. A category stands for what the team's subscription
// to it took in, not for a skill's label, which another team writes.
func LimitOf(tx db.Tx, agentID int64) (*Limit, error) {
	var ids []int64
	// One statement, so that a limit is never read half changed. An empty one gives a row with no skill.
	err := tx.Raw(`SELECT coalesce(i.skill_id, p.skill_id, taken.skill_id, 0) FROM agent_limits l JOIN agents a ON a.id = l.agent_id
		LEFT JOIN agent_limit_items i USING (agent_id) LEFT JOIN pack_skills p USING (pack_id)
		LEFT JOIN subscriptions root ON root.team_id = a.team_id AND root.category = i.category AND root.skill_id IS NULL AND root.status = 'active'
		LEFT JOIN subscriptions taken ON taken.parent_id = root.id AND taken.status IN ('active', 'pending')
		WHERE l.agent_id = ?`, agentID).Scan(&ids).Error
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	limit := &Limit{skills: make(map[int64]bool, len(ids))}
	for _, id := range ids {
		limit.skills[id] = true
	}
	return limit, nil
}

type agentLimitItem struct {
	AgentID         int64
	PackID, SkillID *int64
	Category        *string
}

// SetLimit keeps an agent to these packs, skills and categories. With none, it may call nothing.
func SetLimit(tx db.Tx, agentID int64, packIDs, skillIDs []int64, categories []string) error {
	if err := LiftLimit(tx, agentID); err != nil {
		return err
	}
	var items []agentLimitItem
	for _, id := range packIDs {
		items = append(items, agentLimitItem{AgentID: agentID, PackID: &id})
	}
	for _, id := range skillIDs {
		items = append(items, agentLimitItem{AgentID: agentID, SkillID: &id})
	}
	for _, category := range categories {
		items = append(items, agentLimitItem{AgentID: agentID, Category: &category})
	}
	if err := tx.Exec("INSERT INTO agent_limits VALUES (?)", agentID).Error; err != nil || len(items) == 0 {
		return err
	}
	return tx.Create(items).Error
}

// Lock has changes to a team's packs and limits take turns, so that none gives a pack that is going.
func Lock(tx db.Tx, teamID int64) error { return tx.Lock(fmt.Sprint("toolsets/", teamID)) }

// KeepSkill gives a skill by name to the agents that had it through a team's subscription to a category.
func KeepSkill(tx db.Tx, teamID, subscriptionID, skillID int64) error {
	if err := Lock(tx, teamID); err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO agent_limit_items (agent_id, skill_id)
		SELECT i.agent_id, ?::bigint FROM subscriptions root JOIN agents a ON a.team_id = root.team_id
			JOIN agent_limit_items i ON i.agent_id = a.id AND i.category = root.category WHERE root.id = ?
		EXCEPT SELECT agent_id, skill_id FROM agent_limit_items WHERE skill_id = ?`, skillID, subscriptionID, skillID).Error
}

// LiftLimit lets an agent call all that its team may.
func LiftLimit(tx db.Tx, agentID int64) error {
	return tx.Exec("DELETE FROM agent_limits WHERE agent_id = ?", agentID).Error
}
