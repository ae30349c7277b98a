package demo

import (
	"context"
	"time"

	"skillyard/internal/app/reporting"
	"skillyard/internal/authz"
)

// dailyReportsFrom keeps the load short: daily reports are paused until this day.
const dailyReportsFrom = days - 6

// keepReports fills the archive, and gives last month's badges. A step that makes reports leaves no
// audit entry, so a resumed load takes it again, and finds nothing due.
func keepReports(s *story) {
	change := func(day int, change func(reporting.Cadence) reporting.ScheduleChange, cadences ...reporting.Cadence) {
		s.on(day, adminEmail, func(ctx context.Context, admin authz.Actor) error {
			subjects, err := s.app.Reporting.Subjects(ctx, admin)
			for _, subject := range subjects {
				for _, cadence := range cadences {
					if _, err := s.app.Reporting.SetSchedule(ctx, admin, subject.Slug, cadence, change(cadence)); err != nil {
						return err
					}
				}
			}
			return err
		})
	}
	change(0, func(cadence reporting.Cadence) reporting.ScheduleChange {
		// A demo sends no mail by itself.
		return reporting.ScheduleChange{Paused: new(cadence == reporting.Daily), ToManagers: new(!s.app.SendsMail)}
	}, reporting.Cadences...)
	change(dailyReportsFrom, func(reporting.Cadence) reporting.ScheduleChange {
		return reporting.ScheduleChange{Paused: new(false)}
	}, reporting.Daily)

	// Reports read what is stored, and in the past no job stores the measures.
	report := func(day int, by string, run action) {
		s.on(day, by, func(ctx context.Context, actor authz.Actor) error {
			if err := s.app.Monitoring.Flush(ctx); err != nil {
				return err
			}
			return run(ctx, actor)
		})
	}
	for day := 1; day < days; day++ {
		if date := s.settings.Day(s.day(day)); day > dailyReportsFrom || date.Weekday() == time.Monday || date.Day() == 1 {
			report(day, adminEmail, func(ctx context.Context, _ authz.Actor) error { return s.app.Reporting.RunDue(ctx) })
		}
	}
	report(slowSpell.firstDay+1, adminEmail, func(ctx context.Context, admin authz.Actor) error {
		_, err := s.app.Reporting.SendNow(ctx, admin, "", reporting.Daily)
		return err
	})
}
