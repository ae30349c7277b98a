// Package budgeting is the use cases that decide what teams may spend: grants, allowances, credit,
// requests, caps and their warnings, cost centres, and finance's imports.
package budgeting

import (
	"sync/atomic"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	lastLook atomic.Pointer[look]
}

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{Core: c} }

func only(teamIDs ...int64) authz.Scope { return authz.Scope{TeamIDs: teamIDs} }
