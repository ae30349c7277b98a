package query

import (
	"skillyard/internal/db"
	"skillyard/internal/money"
)

// MonthCosts is what all teams cost in each month, such as 2026-12. The caller has authorised it.
func MonthCosts(tx db.Tx) (map[string]money.Amount, error) {
	var rows []struct {
		Month string
		Cost  money.Amount
	}
	err := tx.Raw(`SELECT to_char(m.month, 'YYYY-MM') AS month, sum(cost)::bigint AS cost FROM ledger_months m GROUP BY m.month`).Scan(&rows).Error
	costs := make(map[string]money.Amount, len(rows))
	for _, row := range rows {
		costs[row.Month] = row.Cost
	}
	return costs, err
}
