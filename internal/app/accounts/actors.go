package accounts

import (
	"skillyard/internal/app/core"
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
	return core.AgentActor(tx, agent)
}

func personActor(tx db.Tx, id int64) (authz.Actor, error) {
	user, err := identity.UserByID(tx, id)
	if err != nil {
		return authz.Actor{}, err
	}
	return core.PersonActor(tx, user)
}

// actingAs names a person in the audit log before they have a session.
func actingAs(user identity.User, address string) authz.Actor {
	return authz.Actor{UserID: user.ID, Name: user.Name, Email: user.Email, Role: user.Role, Address: address}
}
