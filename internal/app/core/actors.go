package core

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// PersonActor is a person with the roles that they hold now. One who is deactivated holds none.
func PersonActor(tx db.Tx, user identity.User) (authz.Actor, error) {
	if user.DeactivatedAt != nil {
		return authz.Actor{UserID: user.ID, Name: user.Name, Email: user.Email}, nil
	}
	return withRoles(tx, user)
}

func withRoles(tx db.Tx, user identity.User) (authz.Actor, error) {
	actor := authz.Actor{UserID: user.ID, Name: user.Name, Email: user.Email, Role: user.Role}
	seats, err := identity.SeatsOf(tx, user.ID)
	if err != nil {
		return actor, err
	}
	for _, seat := range seats {
		actor.Teams = append(actor.Teams, authz.Seat(seat))
	}
	return authz.Equip(tx, actor)
}

// AgentActor is an agent with its team, settings and named roles.
func AgentActor(tx db.Tx, agent identity.Agent) (authz.Actor, error) {
	team, err := identity.TeamByID(tx, agent.TeamID)
	if err != nil {
		return authz.Actor{}, err
	}
	if team.ArchivedAt != nil {
		return authz.Actor{}, fault.New(fault.Forbidden, "This agent's team, %s, is archived. An administrator can restore it.", team.Name)
	}
	seat := authz.Seat{TeamID: team.ID, Slug: team.Slug, Name: team.Name, Role: authz.AgentRole}
	return authz.Equip(tx, authz.Actor{
		AgentID: agent.ID, Name: agent.Name, Teams: []authz.Seat{seat},
		ToolMode: agent.ToolMode, MaxResultChars: agent.MaxResultChars, MaxResultItems: agent.MaxResultItems,
	})
}

func personByID(tx db.Tx, id int64) (authz.Actor, error) {
	user, err := identity.UserByID(tx, id)
	if err != nil {
		return authz.Actor{}, err
	}
	return PersonActor(tx, user)
}
