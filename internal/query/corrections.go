package query

import (
	"strconv"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/paging"
)

// Correction is a refund or an adjustment, with what it has come to.
type Correction struct {
	ledger.Correction
	Skill string
	// Teams counts those whose costs it changed. Team and TeamName mean something only if that is one.
	Teams          int64
	Team, TeamName string
	Calls          int64
	// Cost is what it added to their costs, so a refund's is negative.
	Cost money.Amount
}

func corrections(tx db.Tx) *gorm.DB {
	return tx.Table("corrections c").Select("c.*, s.name AS skill, shares.*").Joins(`
		LEFT JOIN skills s ON s.id = c.skill_id, LATERAL (
			SELECT count(DISTINCT team_id) AS teams, min(t.slug) AS team, min(t.name) AS team_name, sum(calls)::bigint AS calls, sum(cost)::bigint AS cost
			FROM correction_shares JOIN teams t ON t.id = team_id WHERE correction_id = c.id) shares`)
}

// CorrectionByID reads one correction. The caller has authorised it.
func CorrectionByID(tx db.Tx, id int64) (c Correction, err error) {
	err = corrections(tx).Where("c.id = ?", id).Scan(&c).Error
	return c, err
}

// Corrections lists every team's, newest first. The caller has authorised it.
func Corrections(tx db.Tx, page paging.Request) (none paging.Page[Correction], err error) {
	before, err := page.Number()
	if err != nil {
		return none, err
	}
	q := corrections(tx).Order("c.id DESC").Limit(page.Size() + 1)
	if before > 0 {
		q = q.Where("c.id < ?", before)
	}
	var rows []Correction
	err = q.Scan(&rows).Error
	return paging.Cut(page, rows, func(c Correction) string { return strconv.FormatInt(c.ID, 10) }), err
}

// SpanOf is the calls to a skill that began from since and before until, to the millisecond.
func SpanOf(skillID int64, since, until time.Time) ledger.Span {
	first := calls.LowestID(since)
	return ledger.Span{SkillID: skillID, First: first, End: calls.LowestID(until), Since: calls.Began(first)}
}

// Refundable is what a span's refund would give one team back from one provider.
type Refundable struct {
	Team, TeamName, Provider, ProviderName string
	Calls                                  int64
	Amount                                 money.Amount
	// Late counts those of the calls that are in closed months, and Refunded the calls that are left out.
	Late, Refunded int64
}

// RefundableIn sums up a span's charges, the largest first. The caller has authorised it.
func RefundableIn(tx db.Tx, span ledger.Span) (rows []Refundable, err error) {
	sums := span.Charges(tx).Joins("LEFT JOIN ledger_entries r ON r.call_id = e.call_id AND r.kind = 'refund'").Select(`
		e.team_id, e.provider_team_id, count(r.id) AS refunded, count(*) - count(r.id) AS calls,
		coalesce(sum(e.amount) FILTER (WHERE r.id IS NULL), 0)::bigint AS amount,
		count(*) FILTER (WHERE r.id IS NULL AND e.month <= (SELECT closed_through FROM ledger_settings)) AS late`).Group("e.team_id, e.provider_team_id")
	err = tx.Raw(`SELECT s.*, t.slug AS team, t.name AS team_name, p.slug AS provider, p.name AS provider_name
		FROM (?) s JOIN teams t ON t.id = s.team_id JOIN teams p ON p.id = s.provider_team_id ORDER BY amount DESC, t.slug, p.slug`, sums).Scan(&rows).Error
	return rows, err
}

// CallRefund is the entry that gave a call's cost back.
type CallRefund struct {
	At     time.Time
	Amount money.Amount
	Reason string
	// Month is where it landed, and Corrects the closed month that it names, if any.
	Month, Corrects string
}

// RefundOf reads a call's refund, or nil. The caller may read the call.
func RefundOf(tx db.Tx, callID uuid.UUID) (*CallRefund, error) {
	var found []CallRefund
	err := tx.Raw(`SELECT at, amount, memo AS reason, to_char(month, 'YYYY-MM') AS month, to_char(corrects_month, 'YYYY-MM') AS corrects
		FROM ledger_entries WHERE call_id = ? AND kind = 'refund'`, callID).Scan(&found).Error
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}
