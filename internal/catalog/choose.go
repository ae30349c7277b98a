package catalog

// Version returns the version of that exact number, the draft for "draft", or nil.
func (l *Listing) Version(number string) *Version {
	if number == string(Draft) {
		return l.Draft
	}
	return l.highest(func(v *Version) bool { return v.Version == number })
}

// Before is the highest version below v that was not withdrawn, or nil. A draft comes after all of them.
func (l *Listing) Before(v *Version) *Version {
	return l.highest(func(other *Version) bool {
		return other.Rollout != Withdrawn && (v == l.Draft || other.number.LessThan(v.number))
	})
}

// Current is the version that stands for the skill: the stable one of the highest major that has
// one, or failing that its highest version, or its draft. A skill that can be found has one.
func (l *Listing) Current() *Version {
	if top := l.highest((*Version).live); top != nil {
		return l.Stable(top.number.Major())
	}
	if len(l.Versions) > 0 {
		return l.Versions[0]
	}
	return l.Draft
}

// Stable is the version that a major's calls go to, or nil.
func (l *Listing) Stable(major uint64) (stable *Version) {
	for _, v := range l.Versions {
		if v.live() && v.number.Major() == major && (stable == nil || v.Promotion > stable.Promotion) {
			stable = v
		}
	}
	return stable
}

func (v *Version) live() bool { return v.Rollout == Released && v.Status != Archived }

// Canary is the version on trial in a major, or nil.
func (l *Listing) Canary(major uint64) *Version {
	return l.highest(func(v *Version) bool { return v.Rollout == Canary && v.number.Major() == major })
}

// Share is the percentage of its major's calls that a version takes.
func (l *Listing) Share(v *Version) int {
	if v != l.Stable(v.number.Major()) {
		return v.CanaryPercent
	}
	if canary := l.Canary(v.number.Major()); canary != nil {
		return 100 - canary.CanaryPercent
	}
	return 100
}

// NoCanary is a draw that never picks a canary over a released version.
const NoCanary = 100

// Choose picks among the versions that fit, or returns nil. draw, from 0 to 99, decides whether a
// canary gets this call. A version that is not released is picked only when nothing else fits.
func (l *Listing) Choose(fits func(*Version) bool, draw int) *Version {
	top := l.highest(func(v *Version) bool {
		return (v.live() || v.Rollout == Canary && draw < v.CanaryPercent) && fits(v)
	})
	if top == nil {
		return l.highest(func(v *Version) bool { return v.Rollout != Withdrawn && v.Status != Archived && fits(v) })
	}
	if canary := l.Canary(top.number.Major()); canary != nil && draw < canary.CanaryPercent && fits(canary) {
		return canary
	}
	if stable := l.Stable(top.number.Major()); fits(stable) {
		return stable
	}
	return top
}

// HasSensitiveVersion reports whether any version needs its team's approval of a subscriber.
func (l *Listing) HasSensitiveVersion() bool {
	return l.highest(func(v *Version) bool { return v.Manifest.Security.Classification.Sensitive() }) != nil
}

func (l *Listing) highest(where func(*Version) bool) *Version {
	for _, v := range l.Versions {
		if where(v) {
			return v
		}
	}
	return nil
}
