package accounts

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/identity"
)

// ActorOf is a person with the roles that they hold now, for work that is done for them in their absence.
func ActorOf(tx db.Tx, userID int64) (authz.Actor, error) { return personActor(tx, userID) }

func agentActor(tx db.Tx, id int64) (authz.Actor, error) {
	agent, err := identity.AgentByID(tx, id)
	if err != nil {
		return authz.Actor{}, err
	}
	team, err := identity.TeamByID(tx, agent.TeamID)
	seat := authz.Seat{TeamID: team.ID, Slug: team.Slug, Name: team.Name, Role: authz.AgentRole}
	return authz.Actor{
		AgentID: agent.ID, Name: agent.Name, Teams: []authz.Seat{seat},
		ToolMode: agent.ToolMode, MaxResultChars: agent.MaxResultChars, MaxResultItems: agent.MaxResultItems,
	}, err
}

func personActor(tx db.Tx, id int64) (authz.Actor, error) {
	user, err := identity.UserByID(tx, id)
	if err != nil {
		return authz.Actor{}, err
	}
	actor := actingAs(user, "")
	seats, err := identity.SeatsOf(tx, id)
	for _, seat := range seats {
		actor.Teams = append(actor.Teams, authz.Seat(seat))
	}
	return actor, err
}

// actingAs names a person in the audit log before they have a session.
func actingAs(user identity.User, address string) authz.Actor {
	return authz.Actor{UserID: user.ID, Name: user.Name, Email: user.Email, Role: user.Role, Address: address}
}
