// Package ledger keeps the money, by double entry. Each team has a budget account and a revenue
// account; grants come from the one funding account. Whoever moves money first locks the accounts
// concerned, in the order of their ids. A team's lock also guards its holds.
package ledger

import (
	"skillyard/internal/db"
	"skillyard/internal/money"
)

// The kinds of account.
const (
	funding = "funding"
	budget  = "budget"
	revenue = "revenue"
)

type account struct {
	ID      int64
	TeamID  int64
	Kind    string
	Balance money.Amount
	Held    money.Amount
	Spent   money.Amount
	// CreditLimit is how far below zero a budget may go.
	CreditLimit money.Amount
}

func (a account) available() money.Amount { return a.Balance + a.CreditLimit - a.Held }

// Balance is where a team stands now. Spent and Earned count from the beginning, after corrections.
type Balance struct {
	// Available includes what is left of CreditLimit.
	Available   money.Amount
	CreditLimit money.Amount
	Held        money.Amount
	Spent       money.Amount
	Earned      money.Amount
}

// Net is the team's own money, without its credit: below zero if it owes.
func (b Balance) Net() money.Amount { return b.Available - b.CreditLimit + b.Held }

// OpenAccounts gives a new team its empty accounts.
func OpenAccounts(tx db.Tx, teamID int64) error {
	return tx.Exec(`INSERT INTO accounts (team_id, kind) VALUES (?, ?), (?, ?)`, teamID, budget, teamID, revenue).Error
}

// BalanceOf reads a team's running totals.
func BalanceOf(tx db.Tx, teamID int64) (Balance, error) {
	var balance Balance
	err := tx.Raw(`
		SELECT b.balance + b.credit_limit - b.held AS available, b.credit_limit, b.held, b.spent, r.balance AS earned
		FROM accounts b JOIN accounts r ON r.team_id = b.team_id AND r.kind = 'revenue'
		WHERE b.team_id = ? AND b.kind = 'budget'`, teamID).Take(&balance).Error
	return balance, err
}
