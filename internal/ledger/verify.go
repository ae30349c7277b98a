package ledger

import (
	"fmt"

	"skillyard/internal/db"
	"skillyard/internal/money"
)

const maxProblems = 100

// Verify recomputes every running total from the entries and holds, and describes what differs.
// Each check is one statement, so calls may go on meanwhile.
func Verify(tx db.Tx) ([]string, error) {
	var totals []struct {
		AccountID, TeamID int64
		Kind, Figure      string
		Stored, Computed  money.Amount
	}
	err := tx.Raw(`
		WITH flows AS (
			SELECT from_account, to_account, kind, sum(amount)::bigint AS amount FROM ledger_entries GROUP BY 1, 2, 3
		), sides AS (
			SELECT id, sum(balance) AS balance, sum(spent) AS spent FROM flows, LATERAL (VALUES
				(from_account, -amount, greatest(cost_of(kind, amount), 0)),
				(to_account, amount, least(cost_of(kind, amount), 0))) side (id, balance, spent)
			GROUP BY id
		)
		SELECT a.id AS account_id, a.team_id, a.kind, figure, stored, coalesce(computed, 0)::bigint AS computed
		FROM accounts a
		LEFT JOIN sides s USING (id)
		LEFT JOIN (SELECT team_id, sum(amount) AS held FROM holds GROUP BY 1) h ON h.team_id = a.team_id AND a.kind = 'budget',
		LATERAL (VALUES ('balance', a.balance, s.balance), ('spent', a.spent, s.spent), ('held', a.held, h.held)) f (figure, stored, computed)
		WHERE stored <> coalesce(computed, 0) ORDER BY a.id, figure LIMIT ?`, maxProblems).Scan(&totals).Error
	if err != nil {
		return nil, err
	}
	problems := []string{}
	for _, t := range totals {
		owner := "The funding account"
		if t.TeamID != 0 {
			owner = fmt.Sprintf("The %s account of team %d", t.Kind, t.TeamID)
		}
		problems = append(problems, fmt.Sprintf("%s shows %s %s, but its entries and holds make %s.", owner, t.Figure, t.Stored, t.Computed))
	}

	var strays []int64
	err = tx.Raw(`
		SELECT e.id FROM ledger_entries e
		LEFT JOIN accounts f ON f.id = e.from_account
		LEFT JOIN accounts t ON t.id = e.to_account
		WHERE CASE
			WHEN e.kind IN ('grant', 'allowance', 'credit') THEN f.kind = 'funding' AND t.kind = 'budget' AND t.team_id = e.team_id
			WHEN e.kind IN ('expiry', 'debit') THEN f.kind = 'budget' AND f.team_id = e.team_id AND t.kind = 'funding'
			WHEN e.kind = 'charge' THEN f.kind = 'budget' AND f.team_id = e.team_id AND t.kind = 'revenue' AND t.team_id = e.provider_team_id
			WHEN e.kind = 'refund' THEN f.kind = 'revenue' AND f.team_id = e.provider_team_id AND t.kind = 'budget' AND t.team_id = e.team_id
		END IS NOT TRUE ORDER BY e.id LIMIT ?`, maxProblems).Scan(&strays).Error
	for _, id := range strays {
		problems = append(problems, fmt.Sprintf("Entry %d does not run between the accounts that its kind and teams call for.", id))
	}
	return problems, err
}
