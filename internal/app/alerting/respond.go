package alerting

import (
	"slices"
	"strings"

	"skillyard/internal/alert"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/app/publishing"
	"skillyard/internal/audit"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

// enoughToTrust is how many of an earlier version's last calls show whether it was healthy.
const enoughToTrust = 20

// respond does what an alert's level calls for, and says in the alert what it did, or why it did not.
func (r responder) respond(a *alert.Alert, f finding) error {
	unwell := unwellIn(r.listing, f)
	a.Response = ""
	if f.level == alert.Red {
		target, refusal, err := r.rollBackTarget(r.ch.Tx, r.listing, f)
		if err != nil {
			return err
		}
		if target != nil {
			a.Degraded, a.Response = false, "It was rolled back to "+target.Version+"."
			retreat := &catalog.Retreat{Withdrawn: []*catalog.Version{unwell}, To: target}
			if err := publishing.Retreat(r.ch, r.listing, retreat, f.summary); err != nil {
				return err
			}
			return marketplace.Follow(r.ch, r.listing)
		}
		a.Response = "It was not rolled back: " + refusal + "."
	}
	if !f.slow || a.Degraded {
		return nil
	}
	response := "It was degraded to its fallback."
	switch {
	case !r.rules.Degrade:
		response = "Its rules do not degrade it, so it still gets every call."
	case !unwell.Manifest.HasFallback():
		response = "It has no fallback, so it still gets every call."
	default:
		a.Degraded = true
	}
	if a.Response = strings.TrimSpace(a.Response + " " + response); !a.Degraded {
		return nil
	}
	return r.ch.Audit(audit.Event{Action: "skill.degrade", TeamID: r.listing.TeamID, Target: r.listing.Name + " " + unwell.Version, After: audit.Fields{"reason": f.summary}})
}

// canDoMore reports whether the server can now do what it could not when an alert that holds was raised:
// the rules have changed, say, or a version whose probe fails has stopped answering.
func (e *evidence) canDoMore(tx db.Tx, v verdict) (bool, error) {
	open := e.alert(v.kind)
	if v.step != hold || v.versionID != open.VersionID || v.level != open.Level {
		return false, nil
	}
	degrade, rollBack := v.slow && e.rules.Degrade && !open.Degraded, v.level == alert.Red && e.rules.RollBack
	if !degrade && !rollBack {
		return false, nil
	}
	listing, err := catalog.FindByID(tx, open.SkillID)
	if err != nil {
		return false, err
	}
	if degrade = degrade && unwellIn(listing, v.finding).Manifest.HasFallback(); degrade || !rollBack {
		return degrade, nil
	}
	target, _, err := e.rollBackTarget(tx, listing, v.finding)
	return target != nil, err
}

func unwellIn(listing *catalog.Listing, f finding) *catalog.Version {
	return listing.Versions[slices.IndexFunc(listing.Versions, func(v *catalog.Version) bool { return v.ID == f.versionID })]
}

// rollBackTarget is the version that may take a down version's place, or else why there is none.
// A canary is no obstacle: it stays, and is then compared with the target.
func (e *evidence) rollBackTarget(tx db.Tx, listing *catalog.Listing, f finding) (target *catalog.Version, refusal string, err error) {
	down, wentBack := unwellIn(listing, f), false
	for _, v := range listing.Versions {
		if v.Number().Major() != down.Number().Major() {
			continue
		}
		wentBack = wentBack || v.Rollout == catalog.Withdrawn && v.Promotion > down.Promotion
		if v.Rollout == catalog.Released && v.Status != catalog.Archived && v.Promotion < down.Promotion && (target == nil || v.Promotion > target.Promotion) {
			target = v
		}
	}
	switch {
	case !e.rules.RollBack:
		return nil, "its rules leave that to its team", nil
	case f.answering:
		return nil, "it still answers calls", nil
	case wentBack:
		return nil, "a rollback already led to this version", nil
	case target == nil:
		return nil, "its major version has no earlier release", nil
	case listing.Stable(down.Number().Major()) != down:
		return nil, "a later release is out", nil
	case target.Disabled || !target.Usable(e.now):
		return nil, target.Version + " no longer answers calls", nil
	}
	last, err := query.LastCounts(tx, listing.ID, target.ID, enoughToTrust)
	if err != nil || last.Grade() != health.Healthy {
		return nil, target.Version + " is not known to be healthy", err
	}
	return target, "", nil
}
