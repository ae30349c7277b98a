// Package privacy is the use cases of stored payloads: how long they are kept, erasing them, and marks on results.
package privacy

import "skillyard/internal/app/core"

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{Core: c} }
