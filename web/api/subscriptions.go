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

// Subscription lets a team call a skill, or the skills of a category.
type Subscription struct {
	ID            string              `json:"id"`
	Team          string              `json:"team,omitempty"`
	Skill         string              `json:"skill" doc:"Empty for a category."`
	Category      string              `json:"category,omitempty"`
	Skills        *int                `json:"skills,omitempty" doc:"For a category: how many skills it lets the team call."`
	TakenInBy     string              `json:"taken_in_by,omitempty" doc:"The id of the subscription to a category that made this one."`
	Range         string              `json:"range"`
	Status        subscription.Status `json:"status" enum:"active,pending,declined,cancelled,revoked,ended"`
	Reason        string              `json:"reason,omitempty"`
	Note          string              `json:"note,omitempty" doc:"Why it has this status, such as the owner's reason for declining."`
	Price         string              `json:"price" doc:"The most that the team pays for one unit. Zero for a category, whose skills each have their own."`
	Unit          string              `json:"unit"`
	PriceCeiling  string              `json:"price_ceiling,omitempty" doc:"The most that one call may ever cost."`
	NextPrice     string              `json:"next_price,omitempty" doc:"A higher price of which the team has had notice."`
	NextUnit      string              `json:"next_unit,omitempty"`
	NextPriceFrom *time.Time          `json:"next_price_from,omitempty"`
	CreatedAt     time.Time           `json:"created_at"`
}

func (a *API) mountSubscriptions() {
	const tag, all, one = "Subscriptions", "/teams/{team}/subscriptions", "/teams/{team}/subscriptions/{id}"
	route(a, op{"subscribe", http.MethodPost, all, http.StatusCreated, tag, "Subscribe to a skill or a category"}, a.subscribe)
	route(a, op{"list-subscriptions", http.MethodGet, all, 0, tag, "List a team's subscriptions"}, a.listSubscriptions)
	route(a, op{"get-subscription", http.MethodGet, one, 0, tag, "Read a subscription"}, a.getSubscription)
	route(a, op{"change-subscription", http.MethodPatch, one, 0, tag, "Change a subscription's range or ceiling"}, a.changeSubscription)
	route(a, op{"accept-price", http.MethodPost, one + "/accept", 0, tag, "Accept a higher price before its notice runs out"}, a.acceptPrice)
	action(a, op{"cancel-subscription", http.MethodDelete, one, 0, tag, "Cancel a subscription"}, a.cancelSubscription)
	route(a, op{"list-subscribers", http.MethodGet, "/skills/{name}/subscribers", 0, tag, "List who subscribes to your skill"}, a.listSubscribers)
	route(a, op{"decide-subscription", http.MethodPost, "/skills/{name}/subscribers/{id}/{decision}", 0, tag, "Approve, decline or revoke a subscription"}, a.decideSubscription)
	a.mountAccess()
}

type subscribeInput struct {
	TeamPath
	Body struct {
		Skill        string `json:"skill,omitempty"`
		Category     string `json:"category,omitempty" doc:"In place of skill: all of the category's skills, and later ones."`
		Range        string `json:"range,omitempty" doc:"Such as 1.x or ~1.2. The current major unless given."`
		Reason       string `json:"reason,omitempty" doc:"For the owner, if the subscription needs approval."`
		PriceCeiling string `json:"price_ceiling,omitempty" doc:"The most that one call may ever cost."`
		Price        string `json:"price,omitempty" doc:"The price that you saw. A higher one is refused."`
	}
}

func (a *API) subscribe(ctx context.Context, actor authz.Actor, in *subscribeInput) (Subscription, error) {
	b := in.Body
	sub, err := a.app.Marketplace.Subscribe(ctx, actor, in.Team, marketplace.Request{
		Skill: b.Skill, Category: b.Category, Range: b.Range, Reason: b.Reason, Ceiling: b.PriceCeiling, Agreed: marketplace.Agreed{Each: b.Price},
	})
	if err != nil {
		return Subscription{}, err
	}
	return a.subscription(ctx, actor, in.Team, sub.ID)
}

func (a *API) subscription(ctx context.Context, actor authz.Actor, team string, id int64) (Subscription, error) {
	sub, err := a.app.Marketplace.Subscription(ctx, actor, team, id)
	return subscriptionOf(sub), err
}

func (a *API) getSubscription(ctx context.Context, actor authz.Actor, in *teamItem) (Subscription, error) {
	return a.subscription(ctx, actor, in.Team, in.number())
}

func (a *API) listSubscriptions(ctx context.Context, actor authz.Actor, in *teamList) (List[Subscription], error) {
	page, err := a.app.Marketplace.SubscriptionsOf(ctx, actor, in.Team, in.page())
	return listOf(page, subscriptionOf), err
}

type changeSubscriptionInput struct {
	TeamPath
	IDPath
	Body struct {
		Range        *string `json:"range,omitempty"`
		PriceCeiling *string `json:"price_ceiling,omitempty" doc:"An empty string removes the ceiling."`
		Price        string  `json:"price,omitempty" doc:"Needed if the new range is dearer: the price that you accept."`
		Confirm      bool    `json:"confirm,omitempty" doc:"Needed if a category's new ceiling drops skills."`
	}
}

func (a *API) changeSubscription(ctx context.Context, actor authz.Actor, in *changeSubscriptionInput) (Subscription, error) {
	terms := marketplace.Terms{Range: in.Body.Range, Ceiling: in.Body.PriceCeiling, Agreed: marketplace.Agreed{Each: in.Body.Price}, Confirm: in.Body.Confirm}
	if err := a.app.Marketplace.ChangeTerms(ctx, actor, in.Team, in.number(), terms); err != nil {
		return Subscription{}, err
	}
	return a.subscription(ctx, actor, in.Team, in.number())
}

type acceptPriceInput struct {
	TeamPath
	IDPath
	Body *struct {
		Price string `json:"price,omitempty" doc:"The next_price that you saw. A higher one is refused."`
	}
}

func (a *API) acceptPrice(ctx context.Context, actor authz.Actor, in *acceptPriceInput) (Subscription, error) {
	var agreed marketplace.Agreed
	if in.Body != nil {
		agreed.Each = in.Body.Price
	}
	if err := a.app.Marketplace.AcceptPrice(ctx, actor, in.Team, in.number(), agreed); err != nil {
		return Subscription{}, err
	}
	return a.subscription(ctx, actor, in.Team, in.number())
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
	Body     *struct {
		Reason string `json:"reason,omitempty" doc:"The subscriber reads it."`
	}
}

func (a *API) decideSubscription(ctx context.Context, actor authz.Actor, in *decideSubscriptionInput) (Subscription, error) {
	var reason string
	if in.Body != nil {
		reason = in.Body.Reason
	}
	sub, err := a.app.Marketplace.Decide(ctx, actor, in.Name, in.number(), in.Decision, reason)
	sub.Ceiling = nil
	return subscriptionOf(query.Subscription{Subscription: sub, Skill: in.Name}), err
}

func subscriptionOf(s query.Subscription) Subscription {
	out := Subscription{ID: id(s.ID), Team: s.Team, Skill: s.Skill, Category: s.Category, Range: s.VersionRange, Status: s.Status, Reason: s.Reason, Note: s.Note, CreatedAt: s.CreatedAt}
	out.Price, out.Unit = s.Price.Each.String(), unitOf(s.Price)
	if s.Category != "" {
		out.Skills = &s.Skills
	}
	if s.ParentID != nil {
		out.TakenInBy = id(*s.ParentID)
	}
	if s.Ceiling != nil {
		out.PriceCeiling = s.Ceiling.String()
	}
	if s.NextPriceFrom != nil {
		out.NextPrice, out.NextUnit, out.NextPriceFrom = s.NextPrice.Each.String(), unitOf(s.NextPrice), s.NextPriceFrom
	}
	return out
}
