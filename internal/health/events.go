// Package health keeps what is known of how skills are doing.
package health

import (
	"time"

	"skillyard/internal/db"
)

// BreakerEvent is a change of stage in one version's breaker, on one replica.
type BreakerEvent struct {
	ID        int64
	SkillID   int64
	VersionID int64
	At        time.Time
	// Stage is closed, warning, degraded, open or half_open.
	Stage  string
	Reason string
}

// EventLifetime is how long events are kept.
const EventLifetime = 90 * 24 * time.Hour

// RecordEvent stores an event.
func RecordEvent(tx db.Tx, event BreakerEvent) error { return tx.Create(&event).Error }

// DeleteOldEvents removes the events that have outlived EventLifetime.
func DeleteOldEvents(tx db.Tx, now time.Time) error {
	return tx.Delete(&BreakerEvent{}, "at < ?", now.Add(-EventLifetime)).Error
}
