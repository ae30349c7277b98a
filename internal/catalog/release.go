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

// start begins a new version's rollout as its submission asks, and returns the versions that it changed.
func (l *Listing) start(v *Version, s Submission, now time.Time) ([]*Version, error) {
	if err := l.GiveSunsetDays(v, s.SunsetDays); err != nil {
		return nil, err
	}
	if sunset, err := l.SunsetOf(v); err == nil && v.Status == Active {
		v.endOn(sunset.Date)
	}
	stable := l.Stable(v.number.Major())
	if s.Hotfix && (stable == nil || v.number.Minor() != stable.number.Minor() || v.number.LessThan(stable.number)) {
		return nil, fault.Field("hotfix", "A hotfix is a later patch of a stable version, and %s %s is not. Use promote to make it live at once.", l.Name, v.Version)
	}
	if s.Shadow {
		return l.shade(v, now)
	}
	// Nobody else calls a skill that is not yet listed, so it has no use for a canary.
	return append(l.place(v, s.Promote || s.Hotfix || !l.Public(), now), v), nil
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
	if v.Shadow = false; v.ReleasedAt == nil {
		v.ReleasedAt = &now
	}
	if percent < 100 {
		v.Rollout, v.CanaryPercent = Canary, percent
		return changed
	}
	if top := l.highest((*Version).live); top != nil && top.number.Major() < v.number.Major() {
		changed = append(changed, l.setSunsets(v, now)...)
	}
	for _, other := range l.Versions {
		v.Promotion = max(v.Promotion, other.Promotion)
	}
	v.Rollout, v.CanaryPercent, v.Promotion = Released, 0, v.Promotion+1
	return changed
}
