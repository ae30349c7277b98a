// Package marketplace is the use cases of finding, reading about and subscribing to skills.
package marketplace

import (
	"skillyard/internal/app/core"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	shelf *shelf
	notes *notebook
}

// New returns the use cases.
func New(c *core.Core) *Service {
	return &Service{Core: c, shelf: newShelf(c.DB), notes: newNotebook()}
}
