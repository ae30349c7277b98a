package demo

import (
	"context"

	"skillyard/internal/authz"
)

// mapGroups shows mappings. The demo has no provider, so they give nobody anything.
func mapGroups(s *story) {
	for _, m := range []struct{ group, team, role string }{
		{"demo-internal-audit", "", authz.Auditor},
		{"demo-support-leads", support, authz.Owner},
		{"demo-support", support, authz.Member},
	} {
		s.on(days-4, adminEmail, func(ctx context.Context, actor authz.Actor) error {
			_, err := s.app.SignOn.AddMapping(ctx, actor, m.group, m.team, m.role)
			return err
		})
	}
}
