package ledger

import (
	"cmp"
	"time"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Months is how far the books have come. Months after ClosedThrough and before Open are drafts:
// they are over, and still take corrections.
type Months struct {
	// Open is the month that calls are charged to. It is zero until money is first handled.
	Open          Month
	ClosedThrough Month
}

// Closed reports whether a month can never change again.
func (m Months) Closed(month Month) bool { return !m.ClosedThrough.Before(month) }

const selectState = `SELECT currency, zone, open_month, closed_through FROM ledger_settings`

// ReadMonths returns what is stored.
func ReadMonths(tx db.Tx) (Months, error) {
	_, months, err := scanState(tx.Raw(selectState).Row())
	return months, err
}

func scanState(row interface{ Scan(...any) error }) (s Settings, m Months, err error) {
	var zone string
	var open, closed *time.Time
	if err := row.Scan(&s.Currency, &zone, &open, &closed); err != nil {
		return s, m, err
	}
	if open != nil {
		m.Open = monthOf(*open)
	}
	if closed != nil {
		m.ClosedThrough = monthOf(*closed)
	}
	s.Zone, err = ParseZone(zone)
	return s, m, err
}

// over reports whether the open month has ended. Nothing may be charged until it has been turned.
func (m Months) over(s Settings, now time.Time) bool {
	return !m.Open.IsZero() && m.Open.Before(s.Month(now))
}

// Turn opens the month that the clock is in, if the open one is over. The first call or posting
// after midnight does so too, so that nothing depends on a job being on time.
func Turn(tx db.Tx, clk clock.Clock) error {
	settings, months, err := scanState(tx.Raw(selectState).Row())
	if err == nil && months.over(settings, clk.Now()) {
		_, err = Lock(tx, clk)
	}
	return err
}

// turn goes through each month that has begun, so that a server that was off misses no allowance.
func (d *Desk) turn() error {
	current := d.Month(d.Now)
	for d.Open = cmp.Or(d.Open, current); d.Open.Before(current); {
		d.Open = d.Open.Add(1)
		if err := d.renewAllowances(); err != nil {
			return err
		}
	}
	if err := d.tx.Exec(`UPDATE spending_caps SET spent = 0`).Error; err != nil {
		return err
	}
	return d.tx.Exec(`UPDATE ledger_settings SET open_month = ?`, d.Open.First()).Error
}

// Close ends a month and all before it for good: the database refuses any more entries in them.
func (d *Desk) Close(month Month) error {
	switch {
	case !month.Before(d.Open):
		return fault.New(fault.Conflict, "%s is not over yet.", month).At("month")
	case d.Closed(month):
		return fault.New(fault.Conflict, "%s is already closed.", month).At("month")
	}
	d.ClosedThrough = month
	return d.tx.Exec(`UPDATE ledger_settings SET closed_through = ?`, month.First()).Error
}
