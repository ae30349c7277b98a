// Package billing is the use cases of money: its settings, balances and reports.
package billing

import (
	"skillyard/internal/app/core"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	settings *db.Cache[struct{}, ledger.Settings]
}

// New returns the use cases.
func New(c *core.Core) *Service {
	return &Service{Core: c, settings: db.NewCache[struct{}, ledger.Settings](c.DB, 1)}
}
