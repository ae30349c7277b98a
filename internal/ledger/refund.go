package ledger

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/money"
)

// Charge is what one call cost.
type Charge struct {
	CallID uuid.UUID
	Parties
	SubscriptionID int64
	Amount         money.Amount
	Units          int64
	Month          time.Time
}

// Span is the calls to a skill whose ids, which sort by starting time, are from First and before End.
type Span struct {
	SkillID    int64
	First, End uuid.UUID
	// Since is the time in First. It only spares reading the skill's older charges.
	Since time.Time
}

// Charges is a query of the span's charges, as e.
func (s Span) Charges(tx db.Tx) db.Tx {
	// A charge is dated after its call began, but in the billing zone, and perhaps by another replica's clock.
	earliest := s.Since.AddDate(0, 0, -2).Format(time.DateOnly)
	return db.Tx{DB: tx.Table("ledger_entries e").Where(`e.kind = 'charge' AND e.call_id >= ? AND e.call_id < ? AND e.day >= ?::date
		AND e.version_id = ANY (ARRAY(SELECT id FROM skill_versions WHERE skill_id = ?))`, s.First, s.End, earliest, s.SkillID)}
}

// FirstCharges reads up to limit of the span's charges in order, refunded or not.
func (s Span) FirstCharges(tx db.Tx, limit int) (charges []Charge, err error) {
	err = s.Charges(tx).Order("e.call_id").Limit(limit).Scan(&charges).Error
	return charges, err
}

// ChargeOf reads a call's charge. Its amount is zero if the call cost nothing.
func ChargeOf(tx db.Tx, callID uuid.UUID) (charge Charge, err error) {
	err = tx.Raw(`SELECT e.*, v.skill_id FROM ledger_entries e LEFT JOIN skill_versions v ON v.id = e.version_id
		WHERE e.call_id = ? AND e.kind = 'charge'`, callID).Scan(&charge).Error
	return charge, err
}

// Refund gives back those of the charges that have not been refunded, each in its own month if that
// is not closed, and returns the entries. It looks under the lock, so that a race refunds nothing twice.
func Refund(tx db.Tx, clk clock.Clock, c *Correction, charges ...Charge) (entries []*Entry, err error) {
	if len(charges) == 0 {
		return nil, nil
	}
	var teamIDs []int64
	callIDs := make([]uuid.UUID, len(charges))
	for i, charge := range charges {
		teamIDs, callIDs[i] = append(teamIDs, charge.TeamID, charge.ProviderTeamID), charge.CallID
	}
	desk, err := Lock(tx, clk, teamIDs...)
	if err != nil {
		return nil, err
	}
	var done []uuid.UUID
	if err := tx.Raw(`SELECT call_id FROM ledger_entries WHERE kind = 'refund' AND call_id IN ?`, callIDs).Scan(&done).Error; err != nil {
		return nil, err
	}
	refunded := make(map[uuid.UUID]bool, len(done))
	for _, id := range done {
		refunded[id] = true
	}
	for _, charge := range charges {
		if !refunded[charge.CallID] {
			entries = append(entries, &Entry{
				Kind: KindRefund, Amount: charge.Amount, Parties: charge.Parties, SubscriptionID: charge.SubscriptionID,
				CallID: charge.CallID, Units: charge.Units, About: monthOf(charge.Month),
			})
		}
	}
	return entries, desk.Correct(c, entries...)
}
