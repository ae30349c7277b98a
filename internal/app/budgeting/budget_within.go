package budgeting

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/ledger"
)

// BudgetWithin is Budget for a report that has authorised its reader, and reads all its figures in one transaction.
func BudgetWithin(tx db.Tx, teamID int64, month ledger.Month, now time.Time) (Budget, error) {
	budgets, err := budgetsIn(tx, only(teamID), month.String(), now)
	if err != nil {
		return Budget{}, err
	}
	return budgets[0], nil
}
