package ledger

import (
	"time"

	"skillyard/internal/db"
)

// DraftTimes gives the moment at which finance was told of each month that it has been told of.
func DraftTimes(tx db.Tx) (map[Month]time.Time, error) {
	var rows []struct{ Month, DraftedAt time.Time }
	err := tx.Table("month_drafts").Scan(&rows).Error
	times := make(map[Month]time.Time, len(rows))
	for _, row := range rows {
		times[monthOf(row.Month)] = row.DraftedAt.UTC()
	}
	return times, err
}

// MarkDrafted starts a month's review. It reports false if that has begun already, or the month is closed.
func (d *Desk) MarkDrafted(month Month) (first bool, err error) {
	if d.Closed(month) {
		return false, nil
	}
	marked := d.tx.Exec(`INSERT INTO month_drafts VALUES (?, ?) ON CONFLICT DO NOTHING`, month.First(), d.Now)
	return marked.RowsAffected > 0, marked.Error
}
