package billing

import (
	"context"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/ledger"
)

// State is how final a month's figures are.
type State string

// A month is open while it runs, then a draft that still takes corrections, then closed for good.
const (
	Open   State = "open"
	Draft  State = "draft"
	Closed State = "closed"
)

// Period is a billing month and the currency of its figures.
type Period struct {
	Month    ledger.Month
	Currency string
	// Current is true while the month is still running.
	Current bool
	State   State
	// Today is the date in the billing zone.
	Today time.Time
}

// period reads a month such as 2026-12. Empty is this month.
func (s *Service) period(ctx context.Context, month string) (Period, error) {
	settings, err := s.Settings(ctx)
	if err != nil {
		return Period{}, err
	}
	now := s.Clock.Now()
	current := settings.Month(now)
	p := Period{Month: current, Currency: settings.Currency, State: Open, Today: settings.Day(now)}
	if month != "" {
		p.Month, err = ledger.ParseMonth(month)
	}
	if p.Current = p.Month == current; p.Month.Before(current) {
		p.State = Draft
	}
	return p, err
}

// snapshot shows read the books at one moment, so that a report's figures agree while calls go on.
func (s *Service) snapshot(ctx context.Context, month string, read func(db.Tx, Period) error) error {
	period, err := s.period(ctx, month)
	if err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx db.Tx) error {
		// Teams differ in size a thousandfold, so no one plan suits them all.
		err := tx.Exec("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL plan_cache_mode = force_custom_plan").Error
		if err != nil {
			return err
		}
		months, err := ledger.ReadMonths(tx)
		if err != nil {
			return err
		}
		if months.Closed(period.Month) {
			period.State = Closed
		}
		return read(tx, period)
	})
}
