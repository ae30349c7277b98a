package sandbox

import (
	"errors"
	"path/filepath"
)

// ErrClosedPath means that the sandbox's user cannot get to a mount's source.
var ErrClosedPath = errors.New("a folder above it is closed to the sandbox's user")

// NeedsDetour reports whether a folder, which the server can reach, lies where the sandbox's user cannot.
func (s *Sandbox) NeedsDetour(dir string) bool { return s.dropsRoot() && !openToAll(filepath.Dir(dir)) }
