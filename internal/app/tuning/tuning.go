// Package tuning is the use cases of fitting a skill to its use: overrides of its limits, and suggestions from evidence.
package tuning

import (
	"skillyard/internal/app/core"
	"skillyard/internal/app/publishing"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	publishing *publishing.Service
}

// New returns the use cases.
func New(c *core.Core, publisher *publishing.Service) *Service {
	return &Service{Core: c, publishing: publisher}
}
