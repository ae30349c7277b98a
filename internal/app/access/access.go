// Package access is the use cases of roles: who holds which, and why a request is allowed.
package access

import (
	"skillyard/internal/app/core"
	"skillyard/internal/app/invoking"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	invoking *invoking.Service
}

// New returns the use cases.
func New(c *core.Core, calls *invoking.Service) *Service { return &Service{Core: c, invoking: calls} }
