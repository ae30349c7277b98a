package reporting

import (
	"slices"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

// Cadence is how often a report is made, and so what it holds. The values are stored.
type Cadence string

// The cadences.
const (
	Daily   Cadence = "daily"
	Weekly  Cadence = "weekly"
	Monthly Cadence = "monthly"
)

// Cadences lists them, most frequent first.
var Cadences = []Cadence{Daily, Weekly, Monthly}

func (c Cadence) check() error {
	if !slices.Contains(Cadences, c) {
		return fault.Field("cadence", "A report is daily, weekly or monthly, not %.40q.", string(c))
	}
	return nil
}

// timetable is when a report falls due. day is of the week, from 1 for Monday, or of the month.
type timetable struct {
	cadence     Cadence
	minute, day int
	zone        *time.Location
}

// next is the first moment after another at which the report falls due.
func (t timetable) next(after time.Time) time.Time {
	for date := dateOf(after.In(t.zone)); ; date = date.AddDate(0, 0, 1) {
		if due := t.on(date); t.fallsOn(date) && due.After(after) {
			return due
		}
	}
}

// latest is the last moment up to now at which the report fell due, given one at which it did.
func (t timetable) latest(due, now time.Time) time.Time {
	for following := t.next(due); !following.After(now); following = t.next(due) {
		due = following
	}
	return due
}

func (t timetable) fallsOn(date time.Time) bool {
	switch t.cadence {
	case Weekly:
		return int(date.Weekday()) == t.day%7
	case Monthly:
		return date.Day() == min(t.day, monthStart(date).AddDate(0, 1, -1).Day())
	}
	return true
}

func (t timetable) on(date time.Time) time.Time {
	due := wallTime(date, t.minute, t.zone)
	// Months are measured in UTC days, so east of Greenwich the month may not be over yet.
	if t.cadence == Monthly && due.Before(monthStart(date)) {
		return monthStart(date)
	}
	return due
}

// wallTime is one moment on a date at which a zone's clocks show a time or, if they jump over it, the moment of the jump.
func wallTime(date time.Time, minute int, zone *time.Location) time.Time {
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, minute, 0, 0, zone)
	shown := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
	start, end := t.ZoneBounds()
	switch shown.Compare(date.Add(time.Duration(minute) * time.Minute)) {
	case -1:
		return end
	case 1:
		return start
	}
	return t
}

// dateOf holds the date that t's own zone shows as its midnight in UTC.
func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

func monthStart(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)
}

// period is the time that a report covers.
type period struct {
	from, until time.Time
	// running is true if it ends now, in the middle of an hour that is still being measured.
	running bool
}

// scheduled is the period of the report that falls due at a moment.
func (t timetable) scheduled(due time.Time) period {
	date := dateOf(due.In(t.zone))
	switch t.cadence {
	case Weekly:
		return period{from: wallTime(date.AddDate(0, 0, -7), 0, t.zone), until: wallTime(date, 0, t.zone)}
	case Monthly:
		return period{from: monthStart(date).AddDate(0, -1, 0), until: monthStart(date)}
	}
	return period{from: t.on(date.AddDate(0, 0, -1)), until: due}
}

// soFar is the period of a report that is asked for now.
func (t timetable) soFar(now time.Time) period {
	from := now.Add(-24 * time.Hour)
	switch t.cadence {
	case Weekly:
		from = wallTime(dateOf(now.In(t.zone)).AddDate(0, 0, -6), 0, t.zone)
	case Monthly:
		from = monthStart(now.UTC())
	}
	return period{from, now, true}
}

// stretch rounds both ends the same way, so that periods which meet share no row and miss none.
func (p period) stretch(grain health.Grain) query.Stretch {
	s := query.Stretch{Grain: grain, From: grain.Start(p.from), Until: grain.Start(p.until)}
	if p.running {
		s.Until = s.Until.Add(grain.Length)
	}
	return s
}
