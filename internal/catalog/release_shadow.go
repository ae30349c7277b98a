package catalog

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// InShadow is the version that is run on copies of calls, or nil.
func (l *Listing) InShadow() *Version { return l.highest(func(v *Version) bool { return v.Shadow }) }

// CheckShadow says why a version cannot run in shadow, if it cannot.
func (l *Listing) CheckShadow(v *Version, now time.Time) error {
	if v.Status == Draft || v.Retired(now) || v.Rollout != Waiting && v.Rollout != Canary {
		return fault.New(fault.Conflict, "Only a published version that waits or is a canary can run in shadow.")
	}
	rival := l.Rival(v)
	if rival == nil {
		return fault.New(fault.Conflict, "%s has no live version to compare a shadow with.", l.Name)
	}
	for _, each := range []*Version{v, rival} {
		if !each.Manifest.Limits.Idempotent {
			return fault.New(fault.Conflict, "A shadow runs each call twice, so both versions must declare runtime_constraints.idempotent. %s does not.", each.Version)
		}
	}
	return nil
}

// SetShadow starts or stops a version's shadow runs. A skill has one shadow, and a canary that becomes it waits again.
func (l *Listing) SetShadow(tx db.Tx, v *Version, on bool, now time.Time) error {
	if !on {
		v.Shadow = false
		return l.save(tx, now, v)
	}
	changed, err := l.shade(v, now)
	if err != nil {
		return err
	}
	return l.save(tx, now, changed...)
}

func (l *Listing) shade(v *Version, now time.Time) ([]*Version, error) {
	if err := l.CheckShadow(v, now); err != nil {
		return nil, err
	}
	changed := l.where(func(o *Version) bool { return o.Shadow || o == v })
	for _, o := range changed {
		o.Shadow = o == v
	}
	v.Rollout, v.CanaryPercent = Waiting, 0
	return changed, nil
}
