package publishing

import (
	"context"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/notify"
	"skillyard/internal/subscription"
)

// Promote gives a version a share of its major's calls, from 1 to 100 percent.
func (s *Service) Promote(ctx context.Context, actor authz.Actor, name, number string, percent int) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) error {
		version, err := core.VersionOf(listing, number)
		if err != nil {
			return err
		}
		before, first := listing.Share(version), version.ReleasedAt == nil
		if err := listing.Promote(ch.Tx, version, percent, ch.Now); err != nil {
			return err
		}
		if listing.Share(version) != before {
			if err := listing.RecordRelease(ch.Tx, version, "", ch.Now); err != nil {
				return err
			}
		}
		err = ch.Audit(audit.Event{
			Action: "skill.promote", TeamID: listing.TeamID, Target: listing.Name + " " + number,
			Before: audit.Fields{"percent": before}, After: audit.Fields{"percent": percent},
		})
		if err != nil || !first {
			return err
		}
		return announce(ch, listing, version)
	})
}

// RollBack withdraws the canary, or else the latest promotion.
func (s *Service) RollBack(ctx context.Context, actor authz.Actor, name string) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) error {
		return RollBack(ch, listing, "")
	})
}

// RollBack does that within a change that has locked the listing. The reason is "" if a person asked.
func RollBack(ch *core.Change, listing *catalog.Listing, reason string) error {
	withdrawn, err := listing.RollBack(ch.Tx, ch.Now)
	if err != nil {
		return err
	}
	if err := listing.RecordRelease(ch.Tx, withdrawn, reason, ch.Now); err != nil {
		return err
	}
	after := audit.Fields{"current": listing.Current().Version}
	if reason != "" {
		after["reason"] = reason
	}
	err = ch.Audit(audit.Event{Action: "skill.roll_back", TeamID: listing.TeamID, Target: listing.Name + " " + withdrawn.Version, After: after})
	if err != nil {
		return err
	}
	return tellSubscribers(ch, listing, "skill.roll_back", func(sub subscription.Subscription) string {
		if !sub.Covers(withdrawn.Number()) {
			return ""
		}
		return listing.Name + " " + withdrawn.Version + " was rolled back."
	})
}

func announce(ch *core.Change, listing *catalog.Listing, version *catalog.Version) error {
	return tellSubscribers(ch, listing, "skill.release", func(sub subscription.Subscription) string {
		title := listing.Name + " " + version.Version + " is released."
		switch {
		case !sub.Covers(version.Number()):
			title += " It is outside your team's range, " + sub.VersionRange + "."
		case version.Manifest.Security.Classification.Sensitive() && !sub.Approved:
			title += " Its data is sensitive, so your team gets it only with its owner's approval."
		case version.Status == catalog.Deprecated:
			title += " It is deprecated, and stops on " + version.RetiresAt.UTC().Format(time.DateOnly) + "."
		}
		return title
	})
}

// tellSubscribers sends each subscriber the title made for it, unless that is "".
func tellSubscribers(ch *core.Change, listing *catalog.Listing, kind string, titleFor func(subscription.Subscription) string) error {
	subscribers, err := subscription.OpenTo(ch.Tx, listing.ID)
	if err != nil {
		return err
	}
	for _, sub := range subscribers {
		title := titleFor(sub)
		if title == "" {
			continue
		}
		if err := ch.NotifyTeam(sub.TeamID, authz.ManageSubscriptions, notify.Message{Kind: kind, Title: title, Link: "/skills/" + listing.Name}); err != nil {
			return err
		}
	}
	return nil
}
