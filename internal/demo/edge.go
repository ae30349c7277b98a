package demo

import (
	"context"
	"time"

	"skillyard/internal/device"
)

// reportEdgeCounts is no step of the story, since a report is not audited, and doing it again changes nothing.
func (s *story) reportEdgeCounts(ctx context.Context) error {
	const run = "de300000-0000-4000-8000-000000000000"
	reporter, err := agents[0].actor(s.app.DB.Read(ctx))
	if err != nil {
		return err
	}
	var counts []device.Count
	for i, calls := range []int64{184, 212, 197, 41, 36, 203} {
		counts = append(counts, device.Count{
			Run: run, Day: s.until.UTC().AddDate(0, 0, -1-i).Format(time.DateOnly), Skill: "add_business_days", Version: "1.0.0", Calls: calls, Refused: calls / 70,
		})
	}
	_, err = s.app.Fleet.Report(ctx, reporter, counts)
	return err
}
