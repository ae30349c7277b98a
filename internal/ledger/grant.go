package ledger

import (
	"fmt"
	"time"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

const (
	maxMemo       = 500
	maxRequestKey = 255
	// All money starts as a grant, so under this bound no total can overflow.
	maxGranted = 900 * money.Max
)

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
func Fund(tx db.Tx, clk clock.Clock, g *Grant) (repeat bool, err error) {
	if err := g.clean(); err != nil {
		return false, err
	}
	var locked []account
	err = tx.Raw(`SELECT id, balance FROM accounts WHERE team_id IS NULL OR (team_id = ? AND kind = ?)
		ORDER BY id FOR NO KEY UPDATE`, g.TeamID, budget).Scan(&locked).Error
	if err != nil {
		return false, err
	}
	if len(locked) != 2 {
		return false, fmt.Errorf("team %d has no accounts", g.TeamID)
	}
	from, to := locked[0], locked[1]
	if repeat, err := g.findFirst(tx); repeat || err != nil {
		return repeat, err
	}
	if to.Balance+g.Amount > money.Max || g.Amount-from.Balance > maxGranted {
		return false, fault.Field("amount", "The amount is too large: a budget holds at most %s, and all grants together at most %s.", money.Max, maxGranted)
	}
	settings, err := ReadSettings(tx)
	if err != nil {
		return false, err
	}
	g.At = clk.Now().UTC().Truncate(time.Microsecond)
	err = tx.Raw(`
		INSERT INTO ledger_entries (kind, at, month, day, from_account, to_account, amount, team_id, user_id, memo, request_key)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULLIF(?::bigint, 0), ?, NULLIF(?, '')) RETURNING id`,
		KindGrant, g.At, settings.Month(g.At).First(), settings.Day(g.At), from.ID, to.ID, int64(g.Amount),
		g.TeamID, g.UserID, g.Memo, g.RequestKey).Scan(&g.ID).Error
	if err != nil {
		return false, err
	}
	return false, tx.Exec(`UPDATE accounts SET balance = balance + ?::bigint * CASE WHEN id = ? THEN 1 ELSE -1 END WHERE id IN (?, ?)`,
		int64(g.Amount), to.ID, from.ID, to.ID).Error
}

func (g *Grant) clean() (err error) {
	if g.Amount <= 0 || g.Amount > money.Max {
		return fault.Field("amount", "The amount must be more than zero and at most %s.", money.Max)
	}
	if g.Memo, err = text.Optional("memo", g.Memo, maxMemo); err != nil {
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
