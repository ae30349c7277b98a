package catalog

import (
	"slices"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// The days that a new major may give the ones below it.
const (
	LeastSunsetDays = 7
	MostSunsetDays  = 3650
)

// Sunset is the end that a later major has given an older one.
type Sunset struct {
	Major uint64
	// Date is the first day, in UTC, on which it no longer answers.
	Date time.Time
	// Version is its highest.
	Version *Version
}

// Sunsets lists the old majors that have a date, highest first.
func (l *Listing) Sunsets() (sunsets []Sunset) {
	for _, v := range l.Versions {
		if v.Sunset && (len(sunsets) == 0 || sunsets[len(sunsets)-1].Major != v.number.Major()) {
			sunsets = append(sunsets, Sunset{v.number.Major(), *v.RetiresAt, v})
		}
	}
	return sunsets
}

// SunsetOf finds the sunset of a version's major.
func (l *Listing) SunsetOf(v *Version) (Sunset, error) {
	for _, sunset := range l.Sunsets() {
		if sunset.Major == v.number.Major() {
			return sunset, nil
		}
	}
	return Sunset{}, fault.New(fault.Conflict, "%s %d.x has no sunset date. It gets one when a later major goes live.", l.Name, v.number.Major())
}

// OpensMajor reports whether v is the only live version of the newest major.
func (l *Listing) OpensMajor(v *Version) bool {
	return v.live() && v == l.Current() && l.highest(func(o *Version) bool { return o != v && o.live() && o.number.Major() == v.number.Major() }) == nil
}

// GiveSunsetDays sets how long the majors below v have once it goes live. Zero changes nothing.
func (l *Listing) GiveSunsetDays(v *Version, days int) error {
	switch top := l.highest((*Version).live); {
	case days == 0:
		return nil
	case days < LeastSunsetDays || days > MostSunsetDays:
		return fault.Field("sunset_days", "An old major gets from %d to %d days.", LeastSunsetDays, MostSunsetDays)
	case top == nil || v.number.Major() <= top.number.Major():
		return fault.Field("sunset_days", "%s %s is not a new major, so it sets no sunset date.", l.Name, v.Version)
	}
	v.SunsetDays = days
	return nil
}

// MoveSunset gives an old major another date, which never cuts its notice below the least.
func (l *Listing) MoveSunset(tx db.Tx, sunset Sunset, day string, now time.Time) error {
	earliest := slices.MinFunc([]time.Time{sunset.Date, daysAhead(now, LeastSunsetDays)}, time.Time.Compare)
	date, err := time.Parse(time.DateOnly, day)
	if err != nil || date.Before(earliest) {
		return fault.Field("date", "Give a day from %s on, so that its callers keep %d days' notice.", earliest.UTC().Format(time.DateOnly), LeastSunsetDays)
	}
	changed := l.where(func(v *Version) bool { return v.Sunset && v.number.Major() == sunset.Major })
	for _, v := range changed {
		v.RetiresAt = &date
	}
	return l.save(tx, now, changed...)
}

// setSunsets deprecates the majors below v. A version that its owner has deprecated keeps that date.
func (l *Listing) setSunsets(v *Version, now time.Time) []*Version {
	changed := l.where(func(o *Version) bool { return o.Status == Active && o.number.Major() < v.number.Major() })
	for _, old := range changed {
		old.endOn(daysAhead(now, max(v.SunsetDays, LeastSunsetDays)))
	}
	return changed
}

// liftSunsets restores the majors that no longer have a live one above them.
func (l *Listing) liftSunsets() []*Version {
	top := l.highest((*Version).live)
	changed := l.where(func(v *Version) bool { return v.Sunset && (top == nil || v.number.Major() >= top.number.Major()) })
	for _, v := range changed {
		v.Status, v.RetiresAt, v.Sunset = Active, nil, false
	}
	return changed
}

func (v *Version) endOn(date time.Time) { v.Status, v.RetiresAt, v.Sunset = Deprecated, &date, true }

// daysAhead is the first midnight in UTC that is at least that many days away.
func daysAhead(now time.Time, days int) time.Time {
	return now.UTC().AddDate(0, 0, days+1).Add(-time.Nanosecond).Truncate(24 * time.Hour)
}

func (l *Listing) where(fits func(*Version) bool) []*Version {
	return slices.DeleteFunc(slices.Clone(l.Versions), func(v *Version) bool { return !fits(v) })
}
