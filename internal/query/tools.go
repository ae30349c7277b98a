package query

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/subscription"
)

// ReachableSkill is a skill, and a team that owns it or has an active subscription to it.
type ReachableSkill struct {
	Name   string
	TeamID int64
}

// ReachableSkills lists what the teams in scope own or subscribe to.
func ReachableSkills(tx db.Tx, scope authz.Scope) (skills []ReachableSkill, err error) {
	own := inScope(tx.Table("skills s").Select("s.name, s.team_id"), "s.team_id", scope)
	subscribed := inScope(tx.Table("subscriptions u").Select("s.name, u.team_id").
		Joins("JOIN skills s ON s.id = u.skill_id").Where("u.status = ?", subscription.Active), "u.team_id", scope)
	err = tx.Raw("SELECT name, team_id FROM (?) own UNION ALL SELECT name, team_id FROM (?) subscribed", own, subscribed).Scan(&skills).Error
	return skills, err
}
