// Package auditing is the use cases of the audit log: reading, sealing, verifying and exporting it.
package auditing

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/app/exporting"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	files *exporting.Service
	// verifying lets one verification run at a time, since each reads every entry and call.
	verifying chan struct{}
}

// New returns the use cases.
func New(c *core.Core, files *exporting.Service) *Service {
	return &Service{Core: c, files: files, verifying: make(chan struct{}, 1)}
}

// Log lists entries, newest first.
func (s *Service) Log(ctx context.Context, actor authz.Actor, filter Filter, page paging.Request) (none paging.Page[query.AuditLine], err error) {
	scope, err := s.scope(actor)
	if err != nil {
		return none, err
	}
	parsed, err := s.parse(ctx, filter)
	if err != nil {
		return none, err
	}
	return query.AuditLog(s.DB.Read(ctx), scope, parsed, page)
}

// Entry returns one entry.
func (s *Service) Entry(ctx context.Context, actor authz.Actor, id int64) (query.AuditLine, error) {
	scope, err := s.scope(actor)
	if err != nil {
		return query.AuditLine{}, err
	}
	return query.AuditEntry(s.DB.Read(ctx), scope, id)
}

func (s *Service) scope(actor authz.Actor) (authz.Scope, error) {
	return s.Policy.Scope(actor, authz.ReadAudit), s.mayRead(actor)
}

func (s *Service) mayRead(actor authz.Actor) error {
	return s.Authorize(actor, authz.ReadAudit, authz.Org())
}
