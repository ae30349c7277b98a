// Package adoption is the use cases of adoption: the use that agents report of their own tools, and how far skills have spread.
package adoption

import (
	"skillyard/internal/app/core"
	"skillyard/internal/health"
)

// Window is how long reported uses are kept, and the time over which a tool and a skill are compared.
var Window = health.ThirtyDays

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{Core: c} }
