package marketplace

import (
	"context"
	"fmt"
	"strings"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/notify"
	"skillyard/internal/subscription"
)

// Request asks for a subscription. With no Range, it follows the major that is current now.
type Request struct{ Skill, Range, Reason string }

// Subscribe lets a team call a skill: at once, or after approval if its data is sensitive.
func (s *Service) Subscribe(ctx context.Context, actor authz.Actor, slug string, request Request) (sub subscription.Subscription, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageSubscriptions, slug)
	if err != nil {
		return sub, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		// So that no release can slip in between reading the price and being among those who are told of the next.
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		listing, err := s.FindSkill(ch.Tx, actor, request.Skill)
		if err != nil {
			return err
		}
		if sub, err = offer(listing, request, ch.Now); err != nil {
			return err
		}
		sub.TeamID, sub.CreatedAt = team.ID, ch.Now
		if team.ID == listing.TeamID {
			sub.Status = subscription.Active
		}
		if err := subscription.Create(ch.Tx, &sub); err != nil {
			return err
		}
		event := audit.Event{
			Action: "subscription.create", TeamID: team.ID, Target: listing.Name,
			After: audit.Fields{"id": sub.ID, "range": sub.VersionRange, "status": sub.Status, "price": sub.Price},
		}
		if err := ch.Audit(event); err != nil {
			return err
		}
		title := team.Name + " subscribed to " + listing.Name + "."
		if sub.Status == subscription.Pending {
			title = team.Name + " asks to subscribe to " + listing.Name + "."
		}
		return ch.NotifyTeam(listing.TeamID, authz.ManageSubscribers, notify.Message{Kind: event.Action, Title: title, Link: "/skills/" + listing.Name + "/subscribers"})
	})
	return sub, err
}

// offer works out the range, price and status that a request gets.
func offer(listing *catalog.Listing, request Request, now time.Time) (sub subscription.Subscription, err error) {
	if !listing.Public() {
		return sub, fault.New(fault.Conflict, "%s is not listed yet, so it takes no subscriptions.", listing.Name)
	}
	sub = subscription.Subscription{SkillID: listing.ID, VersionRange: strings.TrimSpace(request.Range), Reason: request.Reason, Status: subscription.Active}
	if sub.VersionRange == "" {
		sub.VersionRange = fmt.Sprintf("%d.x", listing.Current().Number().Major())
	}
	versions, err := subscription.ParseRange("range", sub.VersionRange)
	if err != nil {
		return sub, err
	}
	covered := func(v *catalog.Version) bool { return versions.Check(v.Number()) && !v.Retired(now) }
	version := listing.Choose(covered, catalog.NoCanary)
	if version == nil {
		return sub, fault.Field("range", "No usable version of %s is in the range %s. The current one is %s.", listing.Name, sub.VersionRange, listing.Current().Version)
	}
	sub.Price = version.Manifest.Price
	if canary := listing.Choose(covered, 0).Manifest.Price; canary.Exceeds(sub.Price) {
		sub.NextPrice, sub.NextPriceFrom = canary, new(now.Add(subscription.PriceNotice))
	}
	// Any version in the range can be called by name, so the most sensitive one decides.
	if listing.Choose(func(v *catalog.Version) bool { return covered(v) && v.Manifest.Security.Classification.Sensitive() }, catalog.NoCanary) != nil {
		sub.Status = subscription.Pending
	}
	return sub, nil
}
