package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
)

// Subscription lets a team call a skill.
type Subscription struct {
	ID            string              `json:"id"`
	Team          string              `json:"team,omitempty"`
	Skill         string              `json:"skill"`
	Range         string              `json:"range"`
	Status        subscription.Status `json:"status" enum:"active,pending,declined,cancelled,revoked"`
	Reason        string              `json:"reason,omitempty"`
	Price         string              `json:"price" doc:"The most that the team pays for one unit."`
	Unit          string              `json:"unit"`
	NextPrice     string              `json:"next_price,omitempty" doc:"A higher price of which the team has had notice."`
	NextPriceFrom *time.Time          `json:"next_price_from,omitempty"`
	CreatedAt     time.Time           `json:"created_at"`
}

func (a *API) mountSubscriptions() {
	const tag = "Subscriptions"
	route(a, op{"subscribe", http.MethodPost, "/teams/{team}/subscriptions", http.StatusCreated, tag, "Subscribe to a skill"}, a.subscribe)
	route(a, op{"list-subscriptions", http.MethodGet, "/teams/{team}/subscriptions", 0, tag, "List a team's subscriptions"}, a.listSubscriptions)
	action(a, op{"cancel-subscription", http.MethodDelete, "/teams/{team}/subscriptions/{id}", 0, tag, "Cancel a subscription"}, a.cancelSubscription)
	route(a, op{"list-subscribers", http.MethodGet, "/skills/{name}/subscribers", 0, tag, "List who subscribes to your skill"}, a.listSubscribers)
	route(a, op{"decide-subscription", http.MethodPost, "/skills/{name}/subscribers/{id}/{decision}", 0, tag, "Approve, decline or revoke a subscription"}, a.decideSubscription)
}

type subscribeInput struct {
	TeamPath
	Body struct {
		Skill  string `json:"skill"`
		Range  string `json:"range,omitempty" doc:"Such as 1.x or ~1.2. The current major unless given."`
		Reason string `json:"reason,omitempty" doc:"For the owner, if the subscription needs approval."`
	}
}

func (a *API) subscribe(ctx context.Context, actor authz.Actor, in *subscribeInput) (Subscription, error) {
	sub, err := a.app.Marketplace.Subscribe(ctx, actor, in.Team, marketplace.Request(in.Body))
	return subscriptionOf(query.Subscription{Subscription: sub, Team: in.Team, Skill: in.Body.Skill}), err
}

func (a *API) listSubscriptions(ctx context.Context, actor authz.Actor, in *teamList) (List[Subscription], error) {
	page, err := a.app.Marketplace.SubscriptionsOf(ctx, actor, in.Team, in.page())
	return listOf(page, subscriptionOf), err
}

func (a *API) cancelSubscription(ctx context.Context, actor authz.Actor, in *teamItem) error {
	return a.app.Marketplace.Cancel(ctx, actor, in.Team, in.number())
}

// skillList is the input of a list that belongs to a skill.
type skillList struct {
	SkillPath
	Paged
}

func (a *API) listSubscribers(ctx context.Context, actor authz.Actor, in *skillList) (List[Subscription], error) {
	page, err := a.app.Marketplace.Subscribers(ctx, actor, in.Name, in.page())
	return listOf(page, subscriptionOf), err
}

type decideSubscriptionInput struct {
	SkillPath
	IDPath
	Decision string `path:"decision" enum:"approve,decline,revoke"`
}

func (a *API) decideSubscription(ctx context.Context, actor authz.Actor, in *decideSubscriptionInput) (Subscription, error) {
	sub, err := a.app.Marketplace.Decide(ctx, actor, in.Name, in.number(), in.Decision)
	return subscriptionOf(query.Subscription{Subscription: sub, Skill: in.Name}), err
}

func subscriptionOf(s query.Subscription) Subscription {
	out := Subscription{
		ID: id(s.ID), Team: s.Team, Skill: s.Skill, Range: s.VersionRange, Status: s.Status, Reason: s.Reason,
		Price: s.Price.Each.String(), Unit: unitOf(s.Price), CreatedAt: s.CreatedAt,
	}
	if s.NextPriceFrom != nil {
		out.NextPrice, out.NextPriceFrom = s.NextPrice.Each.String(), s.NextPriceFrom
	}
	return out
}
