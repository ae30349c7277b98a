package health

import (
	"time"

	"skillyard/internal/db"
)

// MeasuresBySkill adds up a window for each skill that has measures in it. It reads each row, so it is for short windows.
func MeasuresBySkill(tx db.Tx, window Window, now time.Time) (map[int64]Measure, error) {
	var rows []Row
	err := tx.Table("measures").Where("grain = ? AND at >= ?", window.Grain.Name, window.Since(now)).Find(&rows).Error
	sums := map[int64]Measure{}
	for i := range rows {
		sum := sums[rows[i].SkillID]
		sum.Add(&rows[i].Measure)
		sums[rows[i].SkillID] = sum
	}
	return sums, err
}
