package accounts

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
)

// ActorOf is a person with the roles that they hold now, for work that is done for them in their absence.
func ActorOf(tx db.Tx, userID int64) (authz.Actor, error) { return personActor(tx, userID) }
