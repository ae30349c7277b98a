package catalog

import (
	"time"

	"skillyard/internal/db"
)

// ReleaseEvent is a change in the share of calls that a version takes.
type ReleaseEvent struct {
	ID        int64
	SkillID   int64
	VersionID int64
	At        time.Time
	// Percent is the new share: 100 for a full release, and 0 for a withdrawal.
	Percent int
	// Reason is why the server made the change. It is empty if a person did.
	Reason string
}

// RecordRelease notes the share that a version takes from now on.
func (l *Listing) RecordRelease(tx db.Tx, v *Version, reason string, now time.Time) error {
	event := ReleaseEvent{SkillID: l.ID, VersionID: v.ID, At: now, Percent: v.CanaryPercent, Reason: reason}
	if v.Rollout == Released {
		event.Percent = 100
	}
	return tx.Create(&event).Error
}

// ReleaseEvents reads a skill's events from since on, oldest first.
func ReleaseEvents(tx db.Tx, skillID int64, since time.Time) (events []ReleaseEvent, err error) {
	err = tx.Where("skill_id = ? AND at >= ?", skillID, since).Order("at, id").Find(&events).Error
	return events, err
}
