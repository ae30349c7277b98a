package query

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/subscription"
)

// ReachableSkill is a skill, and a team that owns it or has an active subscription to it.
type ReachableSkill struct {
	ID     int64
	Name   string
	TeamID int64
}

// ReachableSkills lists what the teams in scope own or subscribe to.
func ReachableSkills(tx db.Tx, scope authz.Scope) (skills []ReachableSkill, err error) {
	own := inScope(tx.Table("skills s").Select("s.id, s.name, s.team_id"), "s.team_id", scope)
	subscribed := inScope(tx.Table("subscriptions u").Select("s.id, s.name, u.team_id").
		Joins("JOIN skills s ON s.id = u.skill_id").Where("u.status = ?", subscription.Active), "u.team_id", scope)
	err = tx.Raw("(?) UNION ALL (?)", own, subscribed).Scan(&skills).Error
	return skills, err
}
