package query

import (
	"skillyard/internal/db"
	"skillyard/internal/subscription"
)

// TeamTies are the people and things that depend on a team.
type TeamTies struct {
	Members, Agents, Subscriptions int
	Skills                         []TiedSkill
}

// TiedSkill is one of a team's skills, and the names of the other teams that subscribe to it.
type TiedSkill struct {
	ID             int64
	Name           string
	Disabled       bool
	DisabledReason string
	Subscribers    []string `gorm:"serializer:json"`
}

// TiesOf reads what depends on a team.
func TiesOf(tx db.Tx, teamID int64) (ties TeamTies, err error) {
	named := map[string]any{"team": teamID, "open": []subscription.Status{subscription.Active, subscription.Pending}}
	err = tx.Raw(`SELECT (SELECT count(*) FROM memberships WHERE team_id = @team),
		(SELECT count(*) FROM agents WHERE team_id = @team AND revoked_at IS NULL),
		(SELECT count(*) FROM subscriptions WHERE team_id = @team AND status IN @open AND parent_id IS NULL)`, named).Row().Scan(&ties.Members, &ties.Agents, &ties.Subscriptions)
	if err != nil {
		return ties, err
	}
	err = tx.Raw(`SELECT k.id, k.name, k.disabled, k.disabled_reason,
			(SELECT coalesce(json_agg(t.name ORDER BY t.name), '[]') FROM subscriptions s JOIN teams t ON t.id = s.team_id
			 WHERE s.skill_id = k.id AND s.status IN @open AND t.id <> k.team_id) AS subscribers
		FROM skills k WHERE k.team_id = @team ORDER BY k.name_key`, named).Scan(&ties.Skills).Error
	return ties, err
}
