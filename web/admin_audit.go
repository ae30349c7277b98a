package web

import (
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/query"
	"skillyard/views"
)

func showAudit(v *visit) error {
	filter := query.AuditFilter{Action: strings.TrimSpace(v.QueryParam("q")), Team: v.QueryParam("team")}
	lines, err := v.app.Accounts.AuditLog(v.ctx, v.actor, filter, v.paging())
	if err != nil {
		return err
	}
	teams, err := v.teamOptions(authz.ReadAudit)
	if err != nil {
		return err
	}
	return v.page("Audit log", views.Audit(views.AuditPage{Lines: lines.Items, Pages: v.pages(lines.Next), Filter: filter, Teams: teams}))
}
