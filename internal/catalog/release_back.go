package catalog

import (
	"cmp"
	"slices"
	"time"

	"skillyard/internal/db"
)

// Retreat is a rollback, worked out.
type Retreat struct {
	// Withdrawn is the version rolled back, and then those passed over on the way to a good one.
	Withdrawn []*Version
	// To gets the calls. It is nil only for a canary with no live version beside it.
	To *Version
}

// NextToRollBack is the latest canary, or else the latest promotion, or nil if there is no other version.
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

// Rival is the version that a canary is compared with: its major's stable one, or else the current one.
func (l *Listing) Rival(canary *Version) *Version {
	if rival := cmp.Or(l.Stable(canary.number.Major()), l.Current()); rival.live() {
		return rival
	}
	return nil
}

// RetreatFrom finds the last good version before v. If all that can answer were failing, it takes
// the latest of those. It returns nil if there is none at all.
func (l *Listing) RetreatFrom(v *Version, failing func(*Version) bool, now time.Time) *Retreat {
	if v.Rollout == Canary {
		return &Retreat{Withdrawn: []*Version{v}, To: l.Rival(v)}
	}
	major := v.number.Major()
	earlier := slices.DeleteFunc(slices.Clone(l.Versions), func(o *Version) bool { return o == v || !o.live() || o.number.Major() > major })
	slices.SortStableFunc(earlier, func(a, b *Version) int {
		return cmp.Or(cmp.Compare(b.number.Major(), a.number.Major()), cmp.Compare(b.Promotion, a.Promotion))
	})
	// Leaving the newest major lifts the sunset of the one below.
	lifts := major == l.Current().number.Major()
	answers := func(o *Version) bool { return !o.Disabled && (!o.Retired(now) || o.Sunset && lifts) }
	i := slices.IndexFunc(earlier, func(o *Version) bool { return answers(o) && !failing(o) })
	if i < 0 {
		i = slices.IndexFunc(earlier, answers)
	}
	if i < 0 {
		return nil
	}
	return &Retreat{Withdrawn: append([]*Version{v}, earlier[:i]...), To: earlier[i]}
}

// RollBack carries a retreat out.
func (l *Listing) RollBack(tx db.Tx, r *Retreat, now time.Time) error {
	for _, v := range r.Withdrawn {
		v.Rollout, v.CanaryPercent = Withdrawn, 0
	}
	return l.save(tx, now, slices.Concat(r.Withdrawn, l.liftSunsets())...)
}
