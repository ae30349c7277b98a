package ledger

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

// CorrectionKind says what finance asked for.
type CorrectionKind string

// The kinds of correction.
const (
	CallRefund CorrectionKind = "call_refund"
	SpanRefund CorrectionKind = "span_refund"
	Adjustment CorrectionKind = "adjustment"
)

// Correction is finance's request for one or many entries.
type Correction struct {
	ID          int64
	Kind        CorrectionKind
	Reason      string
	UserID      int64
	UserName    string
	CreatedAt   time.Time
	RequestKey  *string
	Fingerprint string
	CallID      *uuid.UUID
	SkillID     int64
	// Since and Until are a span's.
	Since, Until *time.Time
	// Month is where its first entry landed, and Corrects the closed month that it names.
	Month, Corrects string
	// NextCall is where a span's next batch begins. It is nil once nothing is left to do.
	NextCall *uuid.UUID
}

// Share is what a correction adds to one team's costs, and so to one provider's earnings.
type Share struct {
	CorrectionID           int64
	TeamID, ProviderTeamID int64
	Calls                  int64
	Cost                   money.Amount
}

// Claim stores a correction. If its key has been used for the same request, it loads that one
// instead and reports a repeat. request is whatever sets it apart, besides its kind and reason.
// It comes before Lock: a racing repeat waits here for the first to commit.
func (c *Correction) Claim(tx db.Tx, key string, request ...any) (repeat bool, err error) {
	if c.Reason, err = text.Required("reason", c.Reason, MaxMemo); err != nil {
		return false, err
	}
	if key, err = text.Optional("idempotency_key", key, maxRequestKey); err != nil {
		return false, err
	}
	c.RequestKey, c.Fingerprint = orNull(key), fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, c.Kind, request, c.Reason)))
	if stored := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(c); stored.Error != nil || stored.RowsAffected > 0 {
		return false, stored.Error
	}
	var first Correction
	if err := tx.Take(&first, "request_key = ?", key).Error; err != nil {
		return false, err
	}
	if first.Fingerprint != c.Fingerprint {
		return false, fault.New(fault.Conflict, "This idempotency key was used for a different correction, number %d. Use a new key.", first.ID)
	}
	*c = first
	return true, nil
}

// Correct posts a correction's entries and notes what they come to.
func (d *Desk) Correct(c *Correction, entries ...*Entry) error {
	if len(entries) == 0 {
		return nil
	}
	for _, e := range entries {
		e.Memo = c.Reason
	}
	if err := d.Post(entries...); err != nil {
		return err
	}
	if e := entries[0]; c.Month == "" {
		if c.Month = e.Month.String(); !e.Corrects.IsZero() {
			c.Corrects = e.Corrects.String()
		}
		if err := d.tx.Save(c).Error; err != nil {
			return err
		}
	}
	return d.tx.Table("correction_shares").Clauses(clause.OnConflict{
		Columns: []clause.Column{{Name: "correction_id"}, {Name: "team_id"}, {Name: "provider_team_id"}},
		DoUpdates: clause.Assignments(map[string]any{
			"calls": clause.Expr{SQL: "correction_shares.calls + excluded.calls"}, "cost": clause.Expr{SQL: "correction_shares.cost + excluded.cost"},
		}),
	}).Create(c.sharesOf(entries)).Error
}

func (c *Correction) sharesOf(entries []*Entry) (shares []*Share) {
	byTeams := map[[2]int64]*Share{}
	for _, e := range entries {
		teams := [2]int64{e.TeamID, e.ProviderTeamID}
		if byTeams[teams] == nil {
			byTeams[teams] = &Share{CorrectionID: c.ID, TeamID: e.TeamID, ProviderTeamID: e.ProviderTeamID}
			shares = append(shares, byTeams[teams])
		}
		byTeams[teams].Cost += routes[e.Kind].cost * e.Amount
		if e.Kind == KindRefund {
			byTeams[teams].Calls++
		}
	}
	return shares
}

// Shares reads what the correction has come to so far.
func (c *Correction) Shares(tx db.Tx) (shares []Share, err error) {
	err = tx.Table("correction_shares").Where("correction_id = ?", c.ID).Order("team_id, provider_team_id").Find(&shares).Error
	return shares, err
}

// LockCorrection reads a correction, and keeps others from working on it until the transaction ends.
func LockCorrection(tx db.Tx, id int64) (c Correction, err error) {
	err = tx.Clauses(clause.Locking{Strength: "NO KEY UPDATE"}).Take(&c, id).Error
	return c, err
}

// UnfinishedCorrections lists the spans that still have batches to refund.
func UnfinishedCorrections(tx db.Tx) (all []Correction, err error) {
	err = tx.Order("id").Find(&all, "next_call IS NOT NULL").Error
	return all, err
}
