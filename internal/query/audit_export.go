package query

import (
	"time"

	"gorm.io/gorm"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/money"
)

// EachAuditLine visits entries in the order of the chain.
func EachAuditLine(tx db.Tx, scope authz.Scope, filter AuditFilter, visit func(AuditLine) error) error {
	actions, err := filter.actions(tx)
	if err != nil {
		return err
	}
	return eachScanned(filter.narrow(auditLines(tx), scope).Where("e.action IN ?", actions).Order("l.position, e.id"), visit)
}

// AuditRecord is a link and the very text that it hashes.
type AuditRecord struct {
	Position       int64
	Previous, Hash []byte
	Team, Record   string
}

// EachAuditRecord is EachAuditLine for rechecking. With no filter it is the whole chain, batches of calls included.
func EachAuditRecord(tx db.Tx, scope authz.Scope, filter AuditFilter, visit func(AuditRecord) error) error {
	actions, err := filter.actions(tx)
	if err != nil {
		return err
	}
	const link = "l.position, l.previous, l.hash, "
	q := filter.narrow(auditLines(tx), scope).Where("e.action IN ?", actions).Select(link + "t.slug AS team, " + audit.EntryRecord + " AS record")
	if scope.All && filter == (AuditFilter{}) {
		q = tx.Raw("? UNION ALL SELECT "+link+"NULL, "+audit.BatchRecord+" FROM audit_batches b LEFT JOIN audit_chain l ON l.batch_id = b.id", q)
	}
	return eachScanned(tx.Raw("? ORDER BY position", q), visit)
}

// AuditedCall says who called, for whom, and by which rule. EndUser is a hash, in hex.
type AuditedCall struct {
	ID                                        string
	StartedAt                                 time.Time
	Version, Team, Caller, CallerID           string
	EndUser, Purpose, ConsentID, AuthorizedBy string
	Outcome, ErrorCode                        string
	Cost                                      money.Amount
}

// EachAuditedCall visits calls, oldest first.
func EachAuditedCall(tx db.Tx, scope CallScope, filter CallFilter, visit func(AuditedCall) error) error {
	return eachScanned(filter.narrow(scope.narrow(namedCalls(tx))).Order("c.id").Select(`
		c.id::text, c.started_at, v.version, t.slug AS team, coalesce(a.name, u.name) AS caller,
		coalesce('agent:' || c.agent_id, 'user:' || u.email, 'system') AS caller_id, encode(c.end_user, 'hex') AS end_user,
		c.purpose, c.consent_id, c.authorized_by, c.outcome, c.error->>'code' AS error_code, c.cost`), visit)
}

func eachScanned[Row any](q *gorm.DB, visit func(Row) error) error {
	rows, err := q.Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var row Row
		if err := q.ScanRows(rows, &row); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}
