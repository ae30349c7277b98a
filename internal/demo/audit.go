package demo

import (
	"context"

	"skillyard/internal/app/auditing"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
)

// leaveAuditTrail gives the audit log a failed sign-in, a refusal and two exports.
func leaveAuditTrail(s *story) {
	const auditor = "auditor@example.com"
	s.on(days-2, memberEmail, func(ctx context.Context, actor authz.Actor) error {
		s.app.RecordFailedSignIn(ctx, actor.Email, "192.0.2.17", fault.New(fault.Unauthenticated, "The address or the password is wrong."))
		return nil
	})
	s.on(days-2, memberEmail, func(ctx context.Context, actor authz.Actor) error {
		_ = s.app.RecordRefusal(ctx, actor, "GET", "/admin/audit", s.app.Authorize(actor, authz.ReadAudit, authz.Org()))
		return nil
	})
	s.on(days-1, auditor, func(ctx context.Context, actor authz.Actor) error {
		file, err := s.app.Auditing.Export(ctx, actor, auditing.Filter{Kind: "refusal"}, "csv")
		if err != nil {
			return err
		}
		return file.Close()
	})
	s.on(days-1, auditor, func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Auditing.ExportHead(ctx, actor)
		return err
	})
}
