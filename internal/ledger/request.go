package ledger

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

// RequestStatus is how far a request has come.
type RequestStatus string

// A request is pending until it ends in one of the other three ways, for good.
const (
	Pending   RequestStatus = "pending"
	Approved  RequestStatus = "approved"
	Declined  RequestStatus = "declined"
	Withdrawn RequestStatus = "withdrawn"
)

// BudgetRequest is a team asking finance for a grant.
type BudgetRequest struct {
	ID, TeamID, RequestedBy int64
	Amount                  money.Amount
	Reason                  string
	Status                  RequestStatus
	Granted                 money.Amount
	// Note is finance's answer.
	Note      string
	CreatedAt time.Time
	DecidedAt *time.Time
}

// Ask stores a request. A team has one pending at a time.
func Ask(tx db.Tx, r *BudgetRequest) (err error) {
	if r.Amount <= 0 {
		return fault.Field("amount", "The amount must be more than zero.")
	}
	if r.Reason, err = text.Required("reason", r.Reason, MaxMemo); err != nil {
		return err
	}
	r.Status = Pending
	if err = tx.Create(r).Error; db.IsDuplicate(err) {
		return fault.New(fault.Conflict, "The team already has a request waiting for finance. Withdraw that one to ask for something else.")
	}
	return err
}

// PendingRequest locks a request that is still to be decided.
func PendingRequest(tx db.Tx, teamID, id int64) (r BudgetRequest, err error) {
	err = tx.Raw(`SELECT * FROM budget_requests WHERE team_id = ? AND id = ? FOR UPDATE`, teamID, id).Take(&r).Error
	if err == nil && r.Status != Pending {
		return r, fault.New(fault.Conflict, "This request was already %s, so nothing more was done.", r.Status)
	}
	return r, db.OrNotFound(err, "The team has no budget request %d.", id)
}

// End stores how a pending request ended.
func (r *BudgetRequest) End(tx db.Tx, status RequestStatus, note string, now time.Time) (err error) {
	if r.Note, err = text.Optional("note", note, MaxMemo); err != nil {
		return err
	}
	r.Status, r.DecidedAt = status, &now
	return tx.Save(r).Error
}

// WithdrawRequests ends whatever a team is waiting for.
func WithdrawRequests(tx db.Tx, teamID int64, note string, now time.Time) error {
	return tx.Exec(`UPDATE budget_requests SET status = ?, note = ?, decided_at = ? WHERE team_id = ? AND status = ?`, Withdrawn, note, now, teamID, Pending).Error
}
