package ledger

import (
	"strings"
	"time"

	"skillyard/internal/fault"
)

// Month is a billing month.
type Month struct {
	Year  int
	Month time.Month
}

const monthLayout = "2006-01"

// ParseMonth reads a month such as 2026-12.
func ParseMonth(s string) (Month, error) {
	t, err := time.Parse(monthLayout, strings.TrimSpace(s))
	if err != nil {
		return Month{}, fault.Field("month", "The month must be a year and a month, such as 2026-12.")
	}
	return monthOf(t), nil
}

// ParseDay reads a date such as 2026-12-31. A date is held as its midnight in UTC, whatever the billing zone.
func ParseDay(s string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, strings.TrimSpace(s))
	if err != nil {
		return day, fault.Field("day", "The day must be a date such as 2026-12-31.")
	}
	return day, nil
}

func monthOf(t time.Time) Month { return Month{t.Year(), t.Month()} }

// First is the date of the month's first day.
func (m Month) First() time.Time { return time.Date(m.Year, m.Month, 1, 0, 0, 0, 0, time.UTC) }

// Add returns the month n later, or earlier if n is negative.
func (m Month) Add(n int) Month { return monthOf(m.First().AddDate(0, n, 0)) }

// IsZero reports whether m stands for no month.
func (m Month) IsZero() bool { return m == Month{} }

// Before reports whether m is earlier than other. No month is earlier than every month.
func (m Month) Before(other Month) bool { return m.First().Before(other.First()) }

// Last is the date of the month's last day.
func (m Month) Last() time.Time { return m.First().AddDate(0, 1, -1) }

// nearest is day, or the month's day that is closest to it.
func (m Month) nearest(day time.Time) time.Time {
	switch {
	case day.Before(m.First()):
		return m.First()
	case day.After(m.Last()):
		return m.Last()
	}
	return day
}

func (m Month) String() string { return m.First().Format(monthLayout) }

// Day is the date in the billing zone at the moment t.
func (s Settings) Day(t time.Time) time.Time {
	year, month, day := t.In(s.Zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// Month is the month in the billing zone at the moment t.
func (s Settings) Month(t time.Time) Month { return monthOf(t.In(s.Zone)) }

// Start is the moment at which a date begins in the billing zone.
func (s Settings) Start(day time.Time) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, s.Zone)
	if s.Day(start).Before(day) {
		// The clocks jumped over midnight, so the day began with the jump.
		_, start = start.ZoneBounds()
	}
	return start
}
