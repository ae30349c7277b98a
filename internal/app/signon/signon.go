// Package signon is the use cases of single sign-on by OpenID Connect.
package signon

import "skillyard/internal/app/core"

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{Core: c} }
