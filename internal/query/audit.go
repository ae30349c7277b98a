package query

import (
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/paging"
)

// AuditFilter narrows the audit log. Action matches a prefix, such as "agent."; Team is a slug.
type AuditFilter struct{ Action, Team string }

// AuditLine is an entry and its team's slug.
type AuditLine struct {
	audit.Entry
	Team string
}

// AuditLog lists entries, newest first.
func AuditLog(tx db.Tx, scope authz.Scope, filter AuditFilter, page paging.Request) (paging.Page[AuditLine], error) {
	q := tx.Table("audit_entries e").Select("e.*, coalesce(t.slug, '') AS team").Joins("LEFT JOIN teams t ON t.id = e.team_id")
	if filter.Action != "" {
		q = q.Where("starts_with(e.action, ?)", filter.Action)
	}
	if filter.Team != "" {
		q = q.Where("t.slug = ?", filter.Team)
	}
	return newestFirst(inScope(q, "e.team_id", scope), "e.id", page, func(l AuditLine) int64 { return l.ID })
}
