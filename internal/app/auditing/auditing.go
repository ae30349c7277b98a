// Package auditing is the use cases of the audit log: reading, sealing, verifying and exporting it.
package auditing

import "skillyard/internal/app/core"

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{Core: c} }
