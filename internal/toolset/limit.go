package toolset

import (
	"strings"

	"skillyard/internal/db"
)

// Limit narrows what a team may call. It never adds to it. A nil Limit narrows nothing.
type Limit struct {
	skills     map[int64]bool
	categories map[string]bool
}

// Allows reports whether a skill, whose current version is in that category, is within the limit.
func (l *Limit) Allows(skillID int64, category string) bool {
	return l == nil || l.skills[skillID] || len(l.categories) > 0 && l.categories[strings.ToLower(category)]
}

// LimitOf reads an agent's limit, with its packs opened.
func LimitOf(tx db.Tx, agentID int64) (*Limit, error) {
	var rows []agentLimitItem
	// One statement, so that a limit is never read half changed. An empty one gives a row of nulls.
	err := tx.Raw(`SELECT l.agent_id, coalesce(i.skill_id, p.skill_id) AS skill_id, i.category FROM agent_limits l
		LEFT JOIN agent_limit_items i USING (agent_id) LEFT JOIN pack_skills p USING (pack_id) WHERE l.agent_id = ?`, agentID).Scan(&rows).Error
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	limit := &Limit{skills: map[int64]bool{}, categories: map[string]bool{}}
	for _, row := range rows {
		if row.SkillID != nil {
			limit.skills[*row.SkillID] = true
		} else if row.Category != nil {
			limit.categories[strings.ToLower(*row.Category)] = true
		}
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

// LiftLimit lets an agent call all that its team may.
func LiftLimit(tx db.Tx, agentID int64) error {
	return tx.Exec("DELETE FROM agent_limits WHERE agent_id = ?", agentID).Error
}
