package accounts

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// AuditLog lists who changed what, newest first.
func (s *Service) AuditLog(ctx context.Context, actor authz.Actor, filter query.AuditFilter, page paging.Request) (paging.Page[query.AuditLine], error) {
	if err := s.Authorize(actor, authz.ReadAudit, authz.Org()); err != nil {
		return paging.Page[query.AuditLine]{}, err
	}
	return query.AuditLog(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadAudit), filter, page)
}
