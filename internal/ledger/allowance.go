package ledger

import (
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/money"
)

// Allowance is what a team is given at the start of each month.
type Allowance struct {
	TeamID int64
	Amount money.Amount
	// Expires takes back at a month's end what was not used of that month's. Otherwise it rolls over.
	Expires bool
}

// AllowanceOf reads a team's allowance. Its amount is zero if it has none.
func AllowanceOf(tx db.Tx, teamID int64) (Allowance, error) {
	allowance := Allowance{TeamID: teamID}
	err := tx.Raw(`SELECT * FROM allowances WHERE team_id = ?`, teamID).Scan(&allowance).Error
	return allowance, err
}

// AllowanceGiven is how much allowance a team has had in a month.
func AllowanceGiven(tx db.Tx, teamID int64, month Month) (given money.Amount, err error) {
	err = tx.Raw(`SELECT coalesce(sum(funds), 0)::bigint FROM ledger_months WHERE month = ? AND team_id = ? AND kind = ?`,
		month.First(), teamID, KindAllowance).Scan(&given).Error
	return given, err
}

// SetAllowance tops the open month up to the new amount. A lower amount starts with the next month.
func (d *Desk) SetAllowance(a Allowance, byUserID int64) error {
	if a.Amount < 0 || a.Amount > money.Max {
		return fault.Field("allowance", "The allowance must be from zero to %s.", money.Max)
	}
	given, err := AllowanceGiven(d.tx, a.TeamID, d.Open)
	if err == nil && a.Amount > given {
		err = d.Post(&Entry{Kind: KindAllowance, Amount: a.Amount - given, Parties: Parties{TeamID: a.TeamID, UserID: byUserID}})
	}
	if err != nil {
		return err
	}
	return d.tx.Exec(`INSERT INTO allowances VALUES (?, ?, ?) ON CONFLICT (team_id) DO UPDATE SET amount = excluded.amount, expires = excluded.expires`,
		a.TeamID, int64(a.Amount), a.Expires).Error
}

// renewAllowances ends the month before the open one, and funds the open one.
func (d *Desk) renewAllowances() error {
	ended := d.Open.Add(-1)
	var teams []struct {
		Allowance
		Given, Funds, Cost money.Amount
		// Late is the part of Cost that corrects closed months.
		Late money.Amount
	}
	err := d.tx.Raw(`
		SELECT a.*, coalesce(sum(m.funds) FILTER (WHERE m.kind = 'allowance'), 0)::bigint AS given,
			coalesce(sum(m.funds), 0)::bigint AS funds, coalesce(sum(m.cost), 0)::bigint AS cost,
			(SELECT coalesce(sum(cost), 0)::bigint FROM ledger_days
				WHERE team_id = a.team_id AND day BETWEEN @first AND @last AND corrects <> '') AS late
		FROM allowances a LEFT JOIN ledger_months m ON m.team_id = a.team_id AND m.month = @first
		GROUP BY a.team_id ORDER BY a.team_id`, map[string]any{"first": ended.First(), "last": ended.Last()}).Scan(&teams).Error
	if err != nil {
		return err
	}
	var entries []*Entry
	room := maxFunded + d.accounts[accountKey{0, funding}].Balance
	for _, team := range teams {
		payer, parties := d.accounts[accountKey{team.TeamID, budget}], Parties{TeamID: team.TeamID}
		// Cut to the ledger's bounds, since a turn that failed would stop every call.
		next := max(min(team.Amount, money.Max-payer.Balance, room), 0)
		room -= next
		// The allowance pays first: for a debt that the month began with, and then for its costs.
		// A late correction counts as part of how the month began, as it would have before the close.
		cost := team.Cost - team.Late
		debt := max(team.Funds-cost-payer.Balance, 0)
		unused := min(team.Given-debt-max(cost, 0), payer.available()+next)
		if team.Expires && unused > 0 {
			entries = append(entries, &Entry{Kind: KindExpiry, Amount: unused, Parties: parties, About: ended})
		}
		if next > 0 {
			entries = append(entries, &Entry{Kind: KindAllowance, Amount: next, Parties: parties})
		}
	}
	return d.Post(entries...)
}

// SetCreditLimit lets a team spend that far below zero, to be billed afterwards.
func (d *Desk) SetCreditLimit(teamID int64, limit money.Amount) error {
	payer := d.accounts[accountKey{teamID, budget}]
	if limit < 0 || limit > money.Max {
		return fault.Field("credit_limit", "The credit limit must be from zero to %s.", money.Max)
	}
	if owed := payer.Held - payer.Balance; limit < owed {
		return fault.New(fault.Conflict, "The team has used %s %s of its credit, so the limit cannot be less. Record its payment as a grant first.",
			owed, d.Currency).At("credit_limit")
	}
	payer.CreditLimit = limit
	return d.tx.Exec(`UPDATE accounts SET credit_limit = ? WHERE id = ?`, int64(limit), payer.ID).Error
}
