package web

import (
	"errors"
	"slices"
	"strconv"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
	"skillyard/views"
	"skillyard/views/ui"
)

var (
	openStatuses   = []subscription.Status{subscription.Active, subscription.Pending}
	closedStatuses = []subscription.Status{subscription.Declined, subscription.Cancelled, subscription.Revoked, subscription.Ended}
)

func showSubscriptions(v *visit) error {
	p := views.SubscriptionsPage{Team: v.team, Past: v.QueryParam("show") == "past", MayManage: v.mayInTeam(authz.ManageSubscriptions), Form: v.form}
	statuses := openStatuses
	if p.Past {
		statuses = closedStatuses
	}
	skills, err := v.app.Marketplace.TeamSubscriptions(v.ctx, v.actor, v.team.Slug, query.SubscriptionFilter{Skills: true, Statuses: statuses}, v.paging().Or("-since"))
	if err != nil {
		return err
	}
	p.Skills, p.Pages = skills.Items, v.pages(skills.Next)
	if p.Categories, err = v.allSubscriptions(query.SubscriptionFilter{Categories: true, Statuses: statuses}); err != nil {
		return err
	}
	if !p.Past {
		if p.Rising, err = v.allSubscriptions(query.SubscriptionFilter{PriceRising: true}); err != nil {
			return err
		}
	}
	if !p.Past && p.MayManage {
		if p.Offered, err = v.categoriesBesides(p.Categories); err != nil {
			return err
		}
	}
	return v.page("Subscriptions · "+v.team.Name, views.Subscriptions(p))
}

func (v *visit) allSubscriptions(filter query.SubscriptionFilter) ([]query.Subscription, error) {
	return everyPage(func(page paging.Request) (marketplace.Subscriptions, error) {
		return v.app.Marketplace.TeamSubscriptions(v.ctx, v.actor, v.team.Slug, filter, page)
	})
}

func (v *visit) categoriesBesides(held []query.Subscription) (options []ui.Option, err error) {
	found, err := v.app.Marketplace.Search(v.ctx, v.actor, marketplace.Search{}, paging.Request{Limit: 1})
	for _, facet := range found.Categories {
		if !slices.ContainsFunc(held, func(sub query.Subscription) bool { return sub.Category == subscription.CategoryKey(facet.Value) }) {
			options = append(options, ui.Option{Value: facet.Value, Label: facet.Value + " (" + ui.Plural(facet.Count, "skill") + ")"})
		}
	}
	return options, err
}

func subscribeToCategory(v *visit) error {
	request := marketplace.Request{Category: v.FormValue("category"), Ceiling: v.FormValue("price_ceiling"), Reason: v.FormValue("reason")}
	sub, err := v.app.Marketplace.Subscribe(v.ctx, v.actor, v.team.Slug, request)
	if err != nil {
		return v.refuse(err, showSubscriptions)
	}
	return v.finish(nil, views.SubscriptionURL(v.team.Slug, sub.ID), "Subscribed to "+sub.CategoryName()+".")
}

func showSubscription(v *visit) error { return drawSubscription(v, "") }

// drawSubscription asks about the effects, if any, of a change that is not saved yet.
func drawSubscription(v *visit, effects string) (err error) {
	p := views.SubscriptionPage{Effects: effects, MayManage: v.mayInTeam(authz.ManageSubscriptions), Form: v.form}
	if p.Sub, err = v.app.Marketplace.Subscription(v.ctx, v.actor, v.team.Slug, v.id()); err != nil {
		return err
	}
	takenIn, err := v.app.Marketplace.TeamSubscriptions(v.ctx, v.actor, v.team.Slug, query.SubscriptionFilter{ParentID: &p.Sub.ID, Statuses: openStatuses}, v.paging().Or("-since"))
	if err != nil {
		return err
	}
	p.TakenIn, p.Pages = takenIn.Items, v.pages(takenIn.Next)
	leftOut, err := v.app.Marketplace.LeftOutOf(v.ctx, v.actor, v.team.Slug, p.Sub.ID)
	if err != nil {
		return err
	}
	if p.LeftOut, p.LeftOutPages, err = pageOf(v, "left_out", leftOut); err != nil {
		return err
	}
	return v.page(p.Sub.Skill+p.Sub.Category+" · Subscriptions · "+v.team.Name, views.Subscription(p))
}

func changeSubscription(v *visit) error {
	sent := func(name string) *string {
		if !v.Request().PostForm.Has(name) {
			return nil
		}
		return new(v.FormValue(name))
	}
	terms := marketplace.Terms{Range: sent("range"), Ceiling: sent("price_ceiling"), Agreed: v.agreed()}
	// The answer holds only for the ceiling that was asked about.
	terms.Confirm = v.FormValue("confirm") == v.FormValue("price_ceiling")
	err := v.app.Marketplace.ChangeTerms(v.ctx, v.actor, v.team.Slug, v.id(), terms)
	if unconfirmed, is := errors.AsType[*marketplace.UnconfirmedError](err); is {
		v.form.Values = v.Request().PostForm
		return drawSubscription(v, unconfirmed.Effects)
	} else if err != nil {
		return v.refuseAtPrice(err, showSubscription)
	}
	return v.finish(nil, views.SubscriptionURL(v.team.Slug, v.id()), "The subscription is changed.")
}

func acceptPrice(v *visit) error {
	return v.finish(v.app.Marketplace.AcceptPrice(v.ctx, v.actor, v.team.Slug, v.id(), v.agreed()), v.teamURL("/subscriptions"), "The new price applies from now on.")
}

func cancelSubscription(v *visit) error {
	return v.finish(v.app.Marketplace.Cancel(v.ctx, v.actor, v.team.Slug, v.id()), v.teamURL("/subscriptions"), "The subscription has ended.")
}

// agreed is the price that the posted form showed.
func (v *visit) agreed() marketplace.Agreed {
	maxUnits, _ := strconv.ParseInt(v.FormValue("price_max_units"), 10, 64)
	return marketplace.Agreed{Each: v.FormValue("price"), Unit: v.FormValue("price_unit"), MaxUnits: maxUnits}
}

// refuseAtPrice is refuse, with a higher price that the refusal names put in the form, so that sending it again accepts that.
func (v *visit) refuseAtPrice(err error, show handler) error {
	if higher, is := errors.AsType[*marketplace.UnagreedError](err); is {
		form := v.Request().PostForm
		form.Set("price", higher.Price.Each.String())
		form.Set("price_unit", higher.Price.Unit)
		form.Set("price_max_units", strconv.FormatInt(higher.Price.MaxUnits, 10))
	}
	return v.refuse(err, show)
}
