package publishing

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/notify"
	"skillyard/internal/subscription"
)

// Promote gives a version a share of its major's calls, from 1 to 100 percent.
// If it is a new major, the old ones get that many days once it is live. Zero means the usual.
func (s *Service) Promote(ctx context.Context, actor authz.Actor, name, number string, percent, days int) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) error {
		version, err := core.VersionOf(listing, number)
		if err != nil {
			return err
		}
		if err := listing.GiveSunsetDays(version, days); err != nil {
			return err
		}
		return Promote(ch, listing, version, percent, "")
	})
}

// Promote does that within a change that has locked the listing. The reason is "" if a person asked.
func Promote(ch *core.Change, listing *catalog.Listing, version *catalog.Version, percent int, reason string) error {
	before, first, opened := listing.Share(version), version.ReleasedAt == nil, listing.OpensMajor(version)
	if err := listing.Promote(ch.Tx, version, percent, ch.Now); err != nil {
		return err
	}
	if listing.Share(version) != before {
		if err := listing.RecordRelease(ch.Tx, version, reason, ch.Now); err != nil {
			return err
		}
	}
	after := audit.Fields{"percent": percent}
	if reason != "" {
		after["reason"] = reason
	}
	err := ch.Audit(audit.Event{
		Action: "skill.promote", TeamID: listing.TeamID, Target: listing.Name + " " + version.Version, Before: audit.Fields{"percent": before}, After: after,
	})
	if err == nil && !opened {
		err = announceSunsets(ch, listing, version)
	}
	if err != nil || !first {
		return err
	}
	return announce(ch, listing, version)
}

// SetShadow starts or stops running a version on copies of the skill's calls.
func (s *Service) SetShadow(ctx context.Context, actor authz.Actor, name, number string, on bool) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) error {
		version, err := core.VersionOf(listing, number)
		if err != nil || version.Shadow == on {
			return err
		}
		before := audit.Fields{"shadow": !on, "percent": listing.Share(version)}
		if err := listing.SetShadow(ch.Tx, version, on, ch.Now); err != nil {
			return err
		}
		return ch.Audit(audit.Event{
			Action: "skill.shadow", TeamID: listing.TeamID, Target: listing.Name + " " + version.Version,
			Before: before, After: audit.Fields{"shadow": on, "percent": listing.Share(version)},
		})
	})
}

// MoveSunset gives the major of a version another last day.
func (s *Service) MoveSunset(ctx context.Context, actor authz.Actor, name, number, date string) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) error {
		version, err := core.VersionOf(listing, number)
		if err != nil {
			return err
		}
		sunset, err := listing.SunsetOf(version)
		if err != nil || date == dayOf(sunset.Date) {
			return err
		}
		if err := listing.MoveSunset(ch.Tx, sunset, date, ch.Now); err != nil {
			return err
		}
		return announceSunset(ch, listing, sunset.Version, audit.Fields{"date": dayOf(sunset.Date)})
	})
}

// announceSunsets tells of the dates that still lie ahead, if the version has just opened a new major.
func announceSunsets(ch *core.Change, listing *catalog.Listing, version *catalog.Version) error {
	if !listing.OpensMajor(version) {
		return nil
	}
	for _, sunset := range listing.Sunsets() {
		if sunset.Date.After(ch.Now) {
			if err := announceSunset(ch, listing, sunset.Version, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func announceSunset(ch *core.Change, listing *catalog.Listing, old *catalog.Version, before audit.Fields) error {
	major, date := fmt.Sprintf("%s %d.x", listing.Name, old.Number().Major()), dayOf(*old.RetiresAt)
	err := ch.Audit(audit.Event{Action: "skill.sunset", TeamID: listing.TeamID, Target: major, Before: before, After: audit.Fields{"date": date}})
	if err != nil {
		return err
	}
	return tellSubscribers(ch, listing, "skill.sunset", func(sub subscription.Subscription) string {
		got := listing.Choose(func(v *catalog.Version) bool { return sub.Covers(v.Number()) }, catalog.NoCanary)
		if got == nil || got.Number().Major() != old.Number().Major() {
			return ""
		}
		return fmt.Sprintf("%s stops on %s. Move your team's subscription to %s before then.", major, date, listing.Current().Version)
	})
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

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
