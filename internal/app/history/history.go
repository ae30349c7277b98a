// Package history is the use cases that read past calls.
package history

import (
	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/query"
	"skillyard/internal/vault"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	keys *vault.Keyring
}

// New returns the use cases.
func New(c *core.Core, keys *vault.Keyring) *Service { return &Service{Core: c, keys: keys} }

func (s *Service) scope(actor authz.Actor) query.CallScope { return query.CallScopeOf(s.Policy, actor) }
