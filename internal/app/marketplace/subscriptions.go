package marketplace

import (
	"context"
	"fmt"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
)

// Subscriptions is a page of subscriptions, newest first.
type Subscriptions = paging.Page[query.Subscription]

// SubscriptionsOf lists what a team subscribes to. With no statuses, it lists all.
func (s *Service) SubscriptionsOf(ctx context.Context, actor authz.Actor, slug string, page paging.Request, statuses ...subscription.Status) (Subscriptions, error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return Subscriptions{}, err
	}
	return query.SubscriptionsOf(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadTeam), query.SubscriptionFilter{TeamID: team.ID, Statuses: statuses}, page, s.Clock.Now())
}

// Subscribers lists who subscribes to a skill, for the team that owns it. With no statuses, it lists all.
func (s *Service) Subscribers(ctx context.Context, actor authz.Actor, skill string, page paging.Request, statuses ...subscription.Status) (Subscriptions, error) {
	listing, err := s.FindSkill(s.DB.Read(ctx), actor, skill)
	if err != nil {
		return Subscriptions{}, err
	}
	if err := s.Authorize(actor, authz.ReadTeam, authz.Team(listing.TeamID)); err != nil {
		return Subscriptions{}, err
	}
	return query.SubscriptionsTo(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadTeam), query.SubscriptionFilter{SkillID: listing.ID, Statuses: statuses}, page, s.Clock.Now())
}

// RequestsToDecide lists the pending subscriptions that the actor may approve.
func (s *Service) RequestsToDecide(ctx context.Context, actor authz.Actor, page paging.Request) (Subscriptions, error) {
	filter := query.SubscriptionFilter{Statuses: []subscription.Status{subscription.Pending}}
	return query.SubscriptionsTo(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ManageSubscribers), filter, page, s.Clock.Now())
}

// Cancel ends one of a team's subscriptions, or withdraws its request.
func (s *Service) Cancel(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageSubscriptions, slug)
	if err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		sub, err := subscription.LockOpen(ch.Tx, id)
		if err != nil {
			return err
		}
		if sub.TeamID != team.ID {
			return subscription.NotFound(id)
		}
		listing, err := catalog.FindByID(ch.Tx, sub.SkillID)
		if err != nil {
			return err
		}
		return move(ch, &sub, listing, subscription.Cancelled, "cancel")
	})
}

var decisions = map[string]subscription.Status{"approve": subscription.Active, "decline": subscription.Declined, "revoke": subscription.Revoked}

// Decide is the owning team's answer to a subscriber: "approve", "decline" or "revoke".
func (s *Service) Decide(ctx context.Context, actor authz.Actor, skill string, id int64, decision string) (sub subscription.Subscription, err error) {
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		listing, err := s.FindSkill(ch.Tx, actor, skill)
		if err != nil {
			return err
		}
		if err := s.Authorize(actor, authz.ManageSubscribers, authz.Team(listing.TeamID)); err != nil {
			return err
		}
		status, ok := decisions[decision]
		if !ok {
			return fault.Field("decision", "The decision is approve, decline or revoke.")
		}
		if sub, err = subscription.LockOpen(ch.Tx, id); err != nil {
			return err
		}
		if sub.SkillID != listing.ID {
			return subscription.NotFound(id)
		}
		if err := move(ch, &sub, listing, status, decision); err != nil {
			return err
		}
		return ch.NotifyTeam(sub.TeamID, authz.ManageSubscriptions, notify.Message{
			Kind: "subscription." + decision, Title: fmt.Sprintf("Your team's subscription to %s was %sd.", listing.Name, decision), Link: "/skills/" + listing.Name,
		})
	})
	return sub, err
}

func move(ch *core.Change, sub *subscription.Subscription, listing *catalog.Listing, to subscription.Status, verb string) error {
	before := sub.Status
	if err := sub.Move(ch.Tx, to, ch.Now); err != nil {
		return err
	}
	return ch.Audit(audit.Event{
		Action: "subscription." + verb, TeamID: sub.TeamID, Target: listing.Name,
		Before: audit.Fields{"id": sub.ID, "status": before}, After: audit.Fields{"id": sub.ID, "status": to},
	})
}
