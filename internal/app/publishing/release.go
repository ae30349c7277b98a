package publishing

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/notify"
	"skillyard/internal/subscription"
	"skillyard/internal/text"
)

// Promote gives a version a share of its major's calls, from 1 to 100 percent.
func (s *Service) Promote(ctx context.Context, actor authz.Actor, name, number string, percent int) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, name, func(ch *core.Change, listing *catalog.Listing) error {
		version := listing.Version(number)
		if version == nil {
			return fault.New(fault.NotFound, "%s has no version %q.", listing.Name, text.Clip(number, 100))
		}
		before, first := listing.Share(version), version.ReleasedAt == nil
		if err := listing.Promote(ch.Tx, version, percent, ch.Now); err != nil {
			return err
		}
		err := ch.Audit(audit.Event{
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
	return s.changeSkill(ctx, actor, name, func(ch *core.Change, listing *catalog.Listing) error {
		withdrawn, err := listing.RollBack(ch.Tx, ch.Now)
		if err != nil {
			return err
		}
		return ch.Audit(audit.Event{
			Action: "skill.roll_back", TeamID: listing.TeamID, Target: listing.Name + " " + withdrawn.Version,
			After: audit.Fields{"current": listing.Current().Version},
		})
	})
}

// changeSkill runs fn on a skill that the actor may release.
func (s *Service) changeSkill(ctx context.Context, actor authz.Actor, name string, fn func(*core.Change, *catalog.Listing) error) (listing *catalog.Listing, err error) {
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if listing, err = catalog.FindToChange(ch.Tx, name); err != nil {
			return err
		}
		if err := s.Authorize(actor, authz.Release, authz.Team(listing.TeamID)); err != nil {
			return err
		}
		return fn(ch, listing)
	})
	return listing, err
}

// announce tells subscribers of a release. For a higher price, it is their notice.
func announce(ch *core.Change, listing *catalog.Listing, version *catalog.Version) error {
	subscribers, err := subscription.OpenTo(ch.Tx, listing.ID)
	if err != nil {
		return err
	}
	for _, sub := range subscribers {
		versions, err := subscription.ParseRange("range", sub.VersionRange)
		if err != nil {
			return err
		}
		title := fmt.Sprintf("%s %s is released.", listing.Name, version.Version)
		if price := version.Manifest.Price; versions.Check(version.Number()) && price.Exceeds(sub.Price) {
			title += fmt.Sprintf(" Its price rises to %s per %s on %s.", price.Each, price.Noun(), ch.Now.Add(subscription.PriceNotice).UTC().Format(time.DateOnly))
		}
		if err := ch.NotifyTeam(sub.TeamID, authz.ManageSubscriptions, notify.Message{Kind: "skill.release", Title: title, Link: "/skills/" + listing.Name}); err != nil {
			return err
		}
	}
	return nil
}
