package accounts

import "skillyard/internal/app/core"

// StartSession signs in the change's actor, who has proved who they are by other means than a password.
func StartSession(ch *core.Change) (string, error) { return startSession(ch) }
