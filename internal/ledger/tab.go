package ledger

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/money"
)

// Tab is one day's spending by a skill on the calls that it makes for one calling team.
type Tab struct {
	SkillID, TeamID int64
	Day             time.Time
}

// Draw takes amount of the day's limit for the caller to spend, or reports that so much is not left.
// A replica whose clock is still in yesterday draws on today.
func (t Tab) Draw(tx db.Tx, amount, limit money.Amount) (bool, error) {
	if amount > limit {
		return false, nil
	}
	result := tx.Exec(`INSERT INTO nested_tabs AS tab (skill_id, team_id, day, drawn) VALUES (?, ?, ?::date, ?)
		ON CONFLICT (skill_id, team_id) DO UPDATE
		SET day = greatest(tab.day, excluded.day), drawn = excluded.drawn + CASE WHEN tab.day < excluded.day THEN 0 ELSE tab.drawn END
		WHERE tab.day < excluded.day OR tab.drawn <= ?::bigint - excluded.drawn`,
		t.SkillID, t.TeamID, t.Day.Format(time.DateOnly), int64(amount), int64(limit))
	return result.RowsAffected == 1, result.Error
}
