package marketplace

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
)

// Subscriptions is a page of subscriptions, newest first.
type Subscriptions = paging.Page[query.Subscription]

// SubscriptionsOf lists what a team subscribes to: skills, categories, and the skills that those
// took in. With no statuses, it lists all.
func (s *Service) SubscriptionsOf(ctx context.Context, actor authz.Actor, slug string, page paging.Request, statuses ...subscription.Status) (Subscriptions, error) {
	return s.TeamSubscriptions(ctx, actor, slug, query.SubscriptionFilter{Statuses: statuses}, page)
}

// TeamSubscriptions is SubscriptionsOf with any filter.
func (s *Service) TeamSubscriptions(ctx context.Context, actor authz.Actor, slug string, filter query.SubscriptionFilter, page paging.Request) (Subscriptions, error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return Subscriptions{}, err
	}
	filter.TeamID = team.ID
	return query.SubscriptionsOf(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadTeam), filter, page, s.Clock.Now())
}

// Subscription reads one of a team's subscriptions, open or not.
func (s *Service) Subscription(ctx context.Context, actor authz.Actor, slug string, id int64) (sub query.Subscription, err error) {
	found, err := s.TeamSubscriptions(ctx, actor, slug, query.SubscriptionFilter{ID: &id}, paging.Request{})
	if err != nil {
		return sub, err
	}
	if len(found.Items) == 0 {
		return sub, fault.New(fault.NotFound, "This team has no subscription %d.", id)
	}
	return found.Items[0], nil
}

// LeftOut is a skill in a category that the team's subscription did not take in.
type LeftOut struct {
	Skill, Why string
	Price      money.Price
}

// LeftOutOf lists, by name, the skills that a team sees in a category and cannot call by its subscription to it.
func (s *Service) LeftOutOf(ctx context.Context, actor authz.Actor, slug string, id int64) (all []LeftOut, err error) {
	parent, err := s.Subscription(ctx, actor, slug, id)
	if err != nil || parent.Category == "" || !parent.Open() {
		return nil, err
	}
	tx := s.DB.Read(ctx)
	listings, err := catalog.InCategory(tx, parent.Category)
	if err != nil {
		return nil, err
	}
	histories, err := subscription.HistoriesOf(tx, parent.TeamID)
	if err != nil {
		return nil, err
	}
	team, err := authz.AccessOf(tx, parent.TeamID)
	if err != nil {
		return nil, err
	}
	for _, listing := range listings {
		history := histories[listing.ID]
		if !lacks(parent.Subscription, listing, history) || !s.MaySee(actor, listing) {
			continue
		}
		if _, _, why := consider(team, parent.Subscription, listing, history, earlierUnder(parent.Subscription, history), s.Clock.Now()); why != "" {
			all = append(all, LeftOut{Skill: listing.Name, Why: why, Price: listing.Current().Manifest.Price})
		}
	}
	return all, nil
}

// Subscribers lists who subscribes to a skill, for the team that owns it. With no statuses, it lists all.
func (s *Service) Subscribers(ctx context.Context, actor authz.Actor, skill string, page paging.Request, statuses ...subscription.Status) (Subscriptions, error) {
	listing, err := s.SkillFor(s.DB.Read(ctx), actor, authz.ReadTeam, skill)
	if err != nil {
		return Subscriptions{}, err
	}
	return query.SubscriptionsTo(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadTeam), query.SubscriptionFilter{SkillID: listing.ID, Statuses: statuses}, page, s.Clock.Now())
}

// RequestsToDecide lists the pending subscriptions that the actor may approve.
func (s *Service) RequestsToDecide(ctx context.Context, actor authz.Actor, page paging.Request) (Subscriptions, error) {
	filter := query.SubscriptionFilter{Statuses: []subscription.Status{subscription.Pending}}
	return query.SubscriptionsTo(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ManageSubscribers), filter, page, s.Clock.Now())
}
