package ledger

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

// MaxMemo is the most characters in a memo, a reason or a note.
const MaxMemo = 500

const maxRequestKey = 255

// Grant is money added to a team's budget.
type Grant struct {
	ID     int64
	At     time.Time
	TeamID int64
	// UserID is who granted it.
	UserID int64
	Amount money.Amount
	Memo   string
	// RequestKey, if not empty, makes a repeat of the same grant do nothing.
	RequestKey string
}

// Fund records a grant and fills in its ID and time. If its request key has been used for the
// same grant, it fills in those of the first one and reports a repeat.
func (d *Desk) Fund(g *Grant) (repeat bool, err error) {
	if err := g.clean(); err != nil {
		return false, err
	}
	if repeat, err := g.findFirst(d.tx); repeat || err != nil {
		return repeat, err
	}
	entry := Entry{Kind: KindGrant, Amount: g.Amount, Parties: Parties{TeamID: g.TeamID, UserID: g.UserID}, Memo: g.Memo, RequestKey: g.RequestKey}
	err = d.Post(&entry)
	g.ID, g.At = entry.ID, entry.At
	return false, err
}

func (g *Grant) clean() (err error) {
	if g.Amount <= 0 || g.Amount > money.Max {
		return fault.Field("amount", "The amount must be more than zero and at most %s.", money.Max)
	}
	if g.Memo, err = text.Optional("memo", g.Memo, MaxMemo); err != nil {
		return err
	}
	g.RequestKey, err = text.Optional("idempotency_key", g.RequestKey, maxRequestKey)
	return err
}

func (g *Grant) findFirst(tx db.Tx) (found bool, err error) {
	if g.RequestKey == "" {
		return false, nil
	}
	var first Grant
	err = tx.Raw(`SELECT id, at, amount, memo FROM ledger_entries WHERE team_id = ? AND request_key = ?`,
		g.TeamID, g.RequestKey).Scan(&first).Error
	if err != nil || first.ID == 0 {
		return false, err
	}
	if first.Amount != g.Amount || first.Memo != g.Memo {
		return false, fault.New(fault.Conflict, "This idempotency key was used for a different grant, of %s. Use a new key.", first.Amount)
	}
	g.ID, g.At = first.ID, first.At.UTC()
	return true, nil
}
