package marketplace

import (
	"context"
	"fmt"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/subscription"
)

// Cancel ends one of a team's subscriptions, or withdraws its request. A category takes with it
// all that it took in, and a skill that is cancelled out of a category stays out.
func (s *Service) Cancel(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	return s.changeOwn(ctx, actor, slug, id, func(ch *core.Change, sub *subscription.Subscription, listing *catalog.Listing) error {
		before := sub.Status
		if err := sub.Move(ch.Tx, subscription.Cancelled, "", ch.Now); err != nil {
			return err
		}
		if listing != nil {
			if err := auditMove(ch, *sub, listing.Name, "cancel", before); err != nil || sub.ParentID != nil {
				return err
			}
			return fallBackOnCategory(ch, listing, *sub)
		}
		takenIn, err := subscription.TakenInBy(ch.Tx, sub.ID)
		if err != nil {
			return err
		}
		for _, child := range takenIn {
			if err := child.Move(ch.Tx, subscription.Ended, "The subscription to its category was cancelled.", ch.Now); err != nil {
				return err
			}
		}
		return auditMove(ch, *sub, sub.CategoryName(), "cancel", before)
	})
}

var decisions = map[string]subscription.Status{"approve": subscription.Active, "decline": subscription.Declined, "revoke": subscription.Revoked}

// Decide is the owning team's answer to a subscriber: "approve", "decline" or "revoke". The subscriber reads the reason.
func (s *Service) Decide(ctx context.Context, actor authz.Actor, skill string, id int64, decision, reason string) (sub subscription.Subscription, err error) {
	err = s.changeSkill(ctx, actor, authz.ManageSubscribers, skill, func(ch *core.Change, listing *catalog.Listing) error {
		status, ok := decisions[decision]
		if !ok {
			return fault.Field("decision", "The decision is approve, decline or revoke.")
		}
		if sub, err = subscription.OpenByID(ch.Tx, id); err != nil {
			return err
		}
		if sub.SkillID != listing.ID {
			return subscription.NotFound(id)
		}
		sub = sub.AsOf(ch.Now)
		before := sub.Status
		if err := sub.Decide(ch.Tx, status, reason, ch.Now); err != nil {
			return err
		}
		if err := auditMove(ch, sub, listing.Name, decision, before); err != nil {
			return err
		}
		return tellSubscriber(ch, sub, "subscription."+decision, fmt.Sprintf("Your team's subscription to %s was %sd. %s", listing.Name, decision, sub.Note))
	})
	return sub, err
}

// changeSkill runs fn, under the catalogue's lock, on a skill on which the actor may take the action.
func (s *Service) changeSkill(ctx context.Context, actor authz.Actor, action authz.Action, name string, fn func(*core.Change, *catalog.Listing) error) error {
	return s.Change(ctx, actor, func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		listing, err := s.SkillFor(ch.Tx, actor, action, name)
		if err != nil {
			return err
		}
		return fn(ch, listing)
	})
}

func auditMove(ch *core.Change, sub subscription.Subscription, target, verb string, before subscription.Status) error {
	after := audit.Fields{"id": sub.ID, "status": sub.Status}
	if sub.Note != "" {
		after["reason"] = sub.Note
	}
	return ch.Audit(audit.Event{Action: "subscription." + verb, TeamID: sub.TeamID, Target: target, Before: audit.Fields{"id": sub.ID, "status": before}, After: after})
}
