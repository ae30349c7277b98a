package demo

import (
	"context"

	"skillyard/internal/app/exporting"
	"skillyard/internal/authz"
	"skillyard/internal/export/journal"
)

// scheduleExports comes before any close, which then leaves its files. They go to nobody, so that a demo sends no mail.
func scheduleExports(s *story) {
	s.on(0, financeEmail, func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Exporting.SetAccounts(ctx, actor, journal.Accounts{Expense: "6420", Revenue: "4810", Adjustments: "6490"})
		return err
	})
	for _, form := range []exporting.ScheduleForm{{Format: "pdf"}, {Format: "xlsx", Group: "cost_centre"}, {Format: "journal"}} {
		s.on(0, financeEmail, func(ctx context.Context, actor authz.Actor) error {
			_, err := s.app.Exporting.AddSchedule(ctx, actor, form)
			return err
		})
	}
}
