// Package access is the use cases of roles: who holds which, and why a request is allowed.
package access

import "skillyard/internal/app/core"

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{Core: c} }
