package audit

import "strings"

// Kind is a group of actions.
type Kind string

// The kinds.
const (
	Change  Kind = "change"
	SignIn  Kind = "sign_in"
	Refusal Kind = "refusal"
	Export  Kind = "export"
)

// Kinds lists them.
var Kinds = []Kind{Change, SignIn, Refusal, Export}

// The actions of what was turned away.
const (
	Refused      = "access.refuse"
	FailedSignIn = "session.fail"
)

// Anonymous is the actor of someone who is not known.
const Anonymous = "anonymous"

// KindOf tells an action's kind from its name.
func KindOf(action string) Kind {
	noun, verb, _ := strings.Cut(action, ".")
	switch {
	case action == Refused:
		return Refusal
	case noun == "session":
		return SignIn
	case strings.HasPrefix(verb, "export"), strings.HasPrefix(verb, "download"):
		return Export
	}
	return Change
}
