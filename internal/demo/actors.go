package demo

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/identity"
)

// personActor lets the demo act as one of its people, with just the rights they have.
func personActor(tx db.Tx, email string) (authz.Actor, error) {
	user, err := identity.UserByEmail(tx, email)
	if err != nil {
		return authz.Actor{}, err
	}
	actor := authz.Actor{UserID: user.ID, Name: user.Name, Email: user.Email, Role: user.Role}
	seats, err := identity.SeatsOf(tx, user.ID)
	for _, seat := range seats {
		actor.Teams = append(actor.Teams, authz.Seat(seat))
	}
	return actor, err
}

// actor is NOT_FOUND once someone has revoked the agent.
func (a *agent) actor(tx db.Tx) (authz.Actor, error) {
	team, err := identity.TeamBySlug(tx, a.team)
	if err != nil {
		return authz.Actor{}, err
	}
	var stored identity.Agent
	err = tx.First(&stored, "team_id = ? AND name = ? AND revoked_at IS NULL", team.ID, a.name).Error
	seat := authz.Seat{TeamID: team.ID, Slug: team.Slug, Name: team.Name, Role: authz.AgentRole}
	return authz.Actor{AgentID: stored.ID, Name: stored.Name, Teams: []authz.Seat{seat}}, db.OrNotFound(err, "The agent %s is gone.", a.name)
}
