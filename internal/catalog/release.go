package catalog

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// FirstCanaryPercent is the share of calls on which a patch starts.
const FirstCanaryPercent = 5

// Promote gives a version that share of its major's calls. At 100 it becomes the stable one.
func (l *Listing) Promote(tx db.Tx, v *Version, percent int, now time.Time) error {
	if percent < 1 || percent > 100 {
		return fault.Field("percent", "The percent is from 1 to 100.")
	}
	if v.Status == Draft || v.Retired(now) {
		return fault.New(fault.Conflict, "Only a published version that is not retired can be promoted.")
	}
	if v == l.Stable(v.number.Major()) {
		if percent < 100 {
			return fault.New(fault.Conflict, "%s is already the stable version. Roll back to take calls away from it.", v.Version)
		}
		if l.Canary(v.number.Major()) == nil {
			return nil
		}
	}
	return l.save(tx, now, l.promote(v, percent, now)...)
}

// RollBack withdraws the latest canary, or else the latest promotion, and returns that version.
func (l *Listing) RollBack(tx db.Tx, now time.Time) (*Version, error) {
	v := l.NextToRollBack()
	if v == nil {
		return nil, fault.New(fault.Conflict, "%s has no earlier version to go back to.", l.Name)
	}
	v.Rollout, v.CanaryPercent = Withdrawn, 0
	return v, l.save(tx, now, v)
}

// NextToRollBack returns the version that RollBack would withdraw, or nil.
func (l *Listing) NextToRollBack() *Version {
	var canary, promoted *Version
	released := 0
	for _, v := range l.Versions {
		if v.Rollout == Canary && (canary == nil || v.ID > canary.ID) {
			canary = v
		}
		if v.live() {
			released++
			if promoted == nil || v.Promotion > promoted.Promotion {
				promoted = v
			}
		}
	}
	if canary != nil || released < 2 {
		return canary
	}
	return promoted
}

// place starts a new version's rollout, and returns the versions that it changed.
func (l *Listing) place(v *Version, promote bool, now time.Time) []*Version {
	stable := l.Stable(v.number.Major())
	switch {
	case stable != nil && v.number.LessThan(stable.number):
		v.Rollout, v.ReleasedAt = Released, &now
		return []*Version{v}
	case promote || l.highest((*Version).live) == nil:
		return l.promote(v, 100, now)
	case stable != nil && v.number.Minor() == stable.number.Minor():
		return l.promote(v, FirstCanaryPercent, now)
	}
	return nil
}

func (l *Listing) promote(v *Version, percent int, now time.Time) []*Version {
	changed := []*Version{v}
	if other := l.Canary(v.number.Major()); other != nil && other != v {
		other.Rollout, other.CanaryPercent = Waiting, 0
		changed = append(changed, other)
	}
	if v.ReleasedAt == nil {
		v.ReleasedAt = &now
	}
	if percent < 100 {
		v.Rollout, v.CanaryPercent = Canary, percent
		return changed
	}
	for _, other := range l.Versions {
		v.Promotion = max(v.Promotion, other.Promotion)
	}
	v.Rollout, v.CanaryPercent, v.Promotion = Released, 0, v.Promotion+1
	return changed
}
