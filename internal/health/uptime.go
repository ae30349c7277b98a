package health

import (
	"math"
	"time"

	"skillyard/internal/db"
)

// Uptime is what a skill's probes came to.
type Uptime struct{ Probes, Failures int64 }

// UptimeDay is the probes of one UTC day.
type UptimeDay struct {
	Day time.Time
	Uptime
}

// UptimeDays reads every day of ThirtyDays, oldest first. A day may have no probes.
func UptimeDays(tx db.Tx, skillID int64, now time.Time) (days []UptimeDay, err error) {
	err = tx.Raw(`SELECT day, coalesce(probes, 0) AS probes, coalesce(failures, 0) AS failures
		FROM generate_series(?::timestamptz, ?::timestamptz, '24 hours') AS days (day)
			LEFT JOIN (SELECT * FROM probe_days WHERE skill_id = ?) counted USING (day) ORDER BY day`, ThirtyDays.Since(now), now, skillID).Scan(&days).Error
	return days, err
}

// LastProbe reads a skill's latest result, however old. It is nil if there is none.
func LastProbe(tx db.Tx, skillID int64) (*ProbeResult, error) {
	var results []ProbeResult
	if err := tx.Find(&results, "skill_id = ?", skillID).Error; err != nil || len(results) == 0 {
		return nil, err
	}
	return &results[0], nil
}

// Holds reports whether the result still speaks for a version.
func (r *ProbeResult) Holds(versionID int64, now time.Time) bool {
	return r != nil && r.VersionID == versionID && now.Sub(r.At) < probeLifetime
}

// DeleteOldUptime removes the days that are no longer kept.
func DeleteOldUptime(tx db.Tx, now time.Time) error {
	return tx.Exec("DELETE FROM probe_days WHERE day < ?", now.Add(-Day.Kept)).Error
}

// ErrorBudget is how much failure a promised availability allows in ThirtyDays, and how much there has been.
type ErrorBudget struct {
	// Unit is "minutes" or "calls".
	Unit           string
	Allowed, Spent float64
}

// TimeBudget counts a failed probe as down until the next.
func TimeBudget(availability float64, u Uptime) ErrorBudget {
	return ErrorBudget{"minutes", share(availability, ThirtyDays.Length.Minutes()), float64(u.Failures) * ProbeEvery.Minutes()}
}

// CallBudget is the share of its calls that a skill may fail.
func CallBudget(availability float64, c Counts) ErrorBudget {
	return ErrorBudget{"calls", share(availability, float64(c.Calls)), float64(c.Errors)}
}

// share is rounded, or 1 - 0.9 of ten calls would be just under one.
func share(availability, whole float64) float64 {
	return math.Round((1-availability)*whole*1e6) / 1e6
}

// Left is the share of the budget that is not spent, from 0 to 1.
func (b ErrorBudget) Left() float64 {
	if b.Spent == 0 {
		return 1
	}
	return max(0, 1-b.Spent/b.Allowed)
}

// Overspent reports whether the promise is broken.
func (b ErrorBudget) Overspent() bool { return b.Spent > b.Allowed }
