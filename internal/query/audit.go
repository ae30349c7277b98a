package query

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/paging"
)

// AuditFilter narrows the audit log. A zero field does not.
type AuditFilter struct {
	// Actor is as in authz.Actor.ID. Action matches a prefix, such as "agent.", and Target the whole or its first word. Team is a slug.
	Actor, Action, Target, Team string
	Kind                        audit.Kind
	// Until is outside.
	From, Until time.Time
}

// AuditLine is an entry, its team's slug, and its link.
type AuditLine struct {
	audit.Entry
	Team           string
	Position       int64
	Previous, Hash []byte
}

const auditLineColumns = "e.*, coalesce(t.slug, '') AS team, l.position, l.previous, l.hash"

func auditLines(tx db.Tx) *gorm.DB {
	return tx.Table("audit_entries e").Select(auditLineColumns).
		Joins("LEFT JOIN teams t ON t.id = e.team_id LEFT JOIN audit_chain l ON l.entry_id = e.id")
}

// actions returns those in the log that the filter lets through. It skips along the index from each to the next.
func (f AuditFilter) actions(tx db.Tx) (actions []string, err error) {
	err = tx.Raw(`
		WITH RECURSIVE found AS (
			SELECT min(action) AS action FROM audit_entries
			UNION ALL SELECT (SELECT min(action) FROM audit_entries WHERE action > found.action) FROM found WHERE action IS NOT NULL
		) SELECT action FROM found WHERE starts_with(action, ?)`, f.Action).Scan(&actions).Error
	return slices.DeleteFunc(actions, func(action string) bool { return f.Kind != "" && audit.KindOf(action) != f.Kind }), err
}

// narrow applies all but the action and the kind.
func (f AuditFilter) narrow(q *gorm.DB, scope authz.Scope) *gorm.DB {
	if f.Actor != "" {
		q = q.Where("e.actor = ?", f.Actor)
	}
	if f.Team != "" {
		q = q.Where("e.team_id = (SELECT id FROM teams WHERE slug = ?)", f.Team)
	}
	if strings.Contains(f.Target, " ") {
		q = q.Where("e.target_key = hashtextextended(lower(?), 0)", f.Target)
	} else if f.Target != "" {
		q = q.Where("e.word_key = hashtextextended(lower(?), 0)", f.Target)
	}
	if !f.From.IsZero() {
		q = q.Where("e.at >= ?", f.From)
	}
	if !f.Until.IsZero() {
		q = q.Where("e.at < ?", f.Until)
	}
	return inScope(q, "e.team_id", scope)
}

// AuditLog lists entries, newest first. It takes a page of each action, which an index gives in order
// under any filter, and keeps the newest: so its cost does not depend on how rare or how old the matches are.
func AuditLog(tx db.Tx, scope authz.Scope, filter AuditFilter, page paging.Request) (none paging.Page[AuditLine], err error) {
	before, err := page.Number()
	if err != nil {
		return none, err
	}
	actions, err := filter.actions(tx)
	if err != nil || len(actions) == 0 {
		return none, err
	}
	ofAction := filter.narrow(tx.Table("audit_entries e").Select("e.at, e.id").Where("e.action = a.action"), scope)
	if before > 0 {
		ofAction = ofAction.Where("(e.at, e.id) < ((SELECT at FROM audit_entries WHERE id = ?), ?)", before, before)
	}
	const order = "e.at DESC, e.id DESC"
	names, _ := json.Marshal(actions) // Strings always encode.
	newest := tx.Raw("SELECT e.id FROM json_array_elements_text(?::json) a(action), LATERAL (?) e ORDER BY "+order+" LIMIT ?",
		string(names), ofAction.Order(order).Limit(page.Size()+1), page.Size()+1)
	var lines []AuditLine
	err = auditLines(tx).Where("e.id = ANY(ARRAY(?))", newest).Order(order).Find(&lines).Error
	return paging.Cut(page, lines, func(l AuditLine) string { return strconv.FormatInt(l.ID, 10) }), err
}

// AuditEntry returns one entry.
func AuditEntry(tx db.Tx, scope authz.Scope, id int64) (line AuditLine, err error) {
	err = inScope(auditLines(tx), "e.team_id", scope).Where("e.id = ?", id).Take(&line).Error
	return line, db.OrNotFound(err, "The audit log has no such entry.")
}
