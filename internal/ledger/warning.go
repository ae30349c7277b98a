package ledger

import "skillyard/internal/db"

// Warning names something that is said once in a month about a cap, or about a team's budget if CapID is zero.
type Warning struct {
	TeamID, CapID int64
	Level         string
}

// WarningsSent returns those that have gone out in a month.
func WarningsSent(tx db.Tx, month Month) (map[Warning]bool, error) {
	var rows []Warning
	err := tx.Raw(`SELECT team_id, cap_id, level FROM budget_warnings WHERE month = ?`, month.First()).Scan(&rows).Error
	sent := make(map[Warning]bool, len(rows))
	for _, w := range rows {
		sent[w] = true
	}
	return sent, err
}

// MarkSent keeps a warning from going out again in that month.
func (w Warning) MarkSent(tx db.Tx, month Month) error {
	return tx.Exec(`INSERT INTO budget_warnings VALUES (?, ?, ?, ?)`, month.First(), w.TeamID, w.CapID, w.Level).Error
}

// Rearm lets a warning go out again.
func (w Warning) Rearm(tx db.Tx, month Month) error {
	return tx.Exec(`DELETE FROM budget_warnings WHERE (month, team_id, cap_id, level) = (?, ?, ?, ?)`, month.First(), w.TeamID, w.CapID, w.Level).Error
}

// Standings has a text for each team that changes whenever its budget or caps, or its use of them, do.
func Standings(tx db.Tx) (map[int64]string, error) {
	var rows []struct {
		TeamID   int64
		Standing string
	}
	err := tx.Raw(`SELECT team_id, concat_ws(' ', balance, spent, credit_limit, caps) AS standing FROM accounts
		LEFT JOIN (SELECT team_id, array_agg((id, amount, spent) ORDER BY id) AS caps FROM spending_caps GROUP BY 1) c USING (team_id)
		WHERE kind = 'budget'`).Scan(&rows).Error
	standings := make(map[int64]string, len(rows))
	for _, row := range rows {
		standings[row.TeamID] = row.Standing
	}
	return standings, err
}
