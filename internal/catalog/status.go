package catalog

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// StatusChange moves a published version between active, deprecated and archived.
type StatusChange struct {
	Status Status
	// Date is the first day, in UTC, on which a deprecated version no longer answers.
	Date string
	// Successor is a version of this skill, or another skill's name. Empty means the current version.
	Successor string
}

// SetStatus applies a change to one of the skill's versions.
func (l *Listing) SetStatus(tx db.Tx, v *Version, change StatusChange, now time.Time) (err error) {
	if v.Status == Draft {
		return fault.New(fault.Conflict, "A draft has no status to change. Publish it or discard it.")
	}
	v.RetiresAt, v.Successor, v.Sunset = nil, "", false
	switch change.Status {
	case Active:
		if change.Successor != "" {
			return fault.Field("successor", "An active version has no successor.")
		}
	case Deprecated:
		date, err := time.Parse(time.DateOnly, change.Date)
		if err != nil || !date.After(now) {
			return fault.Field("date", "Give the day on which it stops, after today, such as %s. To stop it now, archive it.", now.UTC().AddDate(0, 1, 0).Format(time.DateOnly))
		}
		v.RetiresAt = &date
	case Archived:
		if v.Shadow = false; v.Rollout == Canary {
			v.Rollout, v.CanaryPercent = Waiting, 0
		}
	default:
		return fault.Field("status", "The status is active, deprecated or archived.")
	}
	if change.Date != "" && change.Status != Deprecated {
		return fault.Field("date", "Only a deprecated version has a date.")
	}
	if change.Successor != "" {
		if v.Successor, err = l.findSuccessor(tx, v, change.Successor, now); err != nil {
			return err
		}
	}
	v.Status = change.Status
	return l.save(tx, now, append(l.liftSunsets(), v)...)
}

func (l *Listing) findSuccessor(tx db.Tx, v *Version, named string, now time.Time) (string, error) {
	if next := l.Version(named); next != nil && next != v && next != l.Draft && next.Usable(now) {
		return named, nil
	}
	other, err := Find(tx, named)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return "", err
	}
	if err != nil || other.ID == l.ID || !other.Public() || other.Limited() {
		return "", fault.Field("successor", "%q is neither another usable version of %s nor a listed skill that every team sees.", text.Clip(named, 100), l.Name)
	}
	return other.Name, nil
}

// SuccessorOf names what v's callers should move to, or is "" if there is nothing.
func (l *Listing) SuccessorOf(v *Version, now time.Time) string {
	if named := l.Version(v.Successor); v.Successor != "" && (named == nil || named.Usable(now)) {
		return v.Successor
	}
	if next := l.Choose(func(other *Version) bool { return other != v && other.Status == Active }, NoCanary); next != nil {
		return next.Version
	}
	return ""
}
