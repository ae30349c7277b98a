package publishing

import (
	"context"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
)

// RollBack withdraws the canary, or else the latest promotion, and goes to the last good version.
// A number names the version to withdraw, so that a second click withdraws no second one.
func (s *Service) RollBack(ctx context.Context, actor authz.Actor, name, number string) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) error {
		if number == "" {
			return Withdraw(ch, listing, listing.NextToRollBack(), "")
		}
		version, err := core.VersionOf(listing, number)
		if err != nil {
			return err
		}
		if version.Rollout != catalog.Canary && version != listing.Stable(version.Number().Major()) {
			return fault.New(fault.Conflict, "%s takes no share of calls, so nothing was rolled back.", version.Version)
		}
		return Withdraw(ch, listing, version, "")
	})
}

// RetreatFrom works out a rollback of a version from how the earlier ones did. It is nil if there can be none.
func RetreatFrom(tx db.Tx, listing *catalog.Listing, version *catalog.Version, now time.Time) (*catalog.Retreat, error) {
	if version == nil {
		return nil, nil
	}
	last, err := query.LastCallsByVersion(tx, listing.ID)
	return listing.RetreatFrom(version, func(v *catalog.Version) bool { return last[v.ID].Failing() }, now), err
}

// Withdraw rolls back a canary, or the stable version of a major, within a change that has locked the listing.
// The reason is "" if a person asked.
func Withdraw(ch *core.Change, listing *catalog.Listing, version *catalog.Version, reason string) error {
	retreat, err := RetreatFrom(ch.Tx, listing, version, ch.Now)
	if err != nil {
		return err
	}
	if retreat == nil {
		return fault.New(fault.Conflict, "%s has no earlier version to go back to.", listing.Name)
	}
	return Retreat(ch, listing, retreat, reason)
}

// Retreat is Withdraw for a caller that has chosen where to go back to.
func Retreat(ch *core.Change, listing *catalog.Listing, retreat *catalog.Retreat, reason string) error {
	version, ending := retreat.Withdrawn[0], listing.Sunsets()
	if err := listing.RollBack(ch.Tx, retreat, ch.Now); err != nil {
		return err
	}
	for i, withdrawn := range retreat.Withdrawn {
		if i > 0 {
			reason = "The rollback of " + version.Version + " passed over it, as it was failing or could not answer."
		}
		if err := recordWithdrawal(ch, listing, withdrawn, reason); err != nil {
			return err
		}
	}
	return tellSubscribers(ch, listing, "skill.roll_back", func(sub subscription.Subscription) string {
		title := listing.Name + " " + version.Version + " was rolled back."
		switch {
		case len(listing.Sunsets()) < len(ending):
			return title + " The major before it no longer has a sunset date."
		case slices.ContainsFunc(retreat.Withdrawn, func(v *catalog.Version) bool { return sub.Covers(v.Number()) }):
			return title
		}
		return ""
	})
}

func recordWithdrawal(ch *core.Change, listing *catalog.Listing, withdrawn *catalog.Version, reason string) error {
	if err := listing.RecordRelease(ch.Tx, withdrawn, reason, ch.Now); err != nil {
		return err
	}
	after := audit.Fields{"current": listing.Current().Version}
	if reason != "" {
		after["reason"] = reason
	}
	return ch.Audit(audit.Event{Action: "skill.roll_back", TeamID: listing.TeamID, Target: listing.Name + " " + withdrawn.Version, After: after})
}
