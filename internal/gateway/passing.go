package gateway

import (
	"errors"

	"skillyard/internal/fault"
)

// Passing reports whether an error from Nested.Call is this server's own trouble, such as its database
// being away. It says nothing of the child, which may have run: send the call again with the same key.
func Passing(err error) bool { return fault.Is(err, fault.Unavailable) && !errors.Is(err, errOfParent) }
