package web

import (
	"skillyard/internal/authz"
	"skillyard/views"
)

func showSubscriptions(v *visit) error {
	subs, err := v.app.Marketplace.SubscriptionsOf(v.ctx, v.actor, v.team.Slug, v.paging())
	if err != nil {
		return err
	}
	return v.page("Subscriptions · "+v.team.Name, views.Subscriptions(v.team, subs.Items, v.pages(subs.Next), v.mayInTeam(authz.ManageSubscriptions)))
}

func cancelSubscription(v *visit) error {
	return v.finish(v.app.Marketplace.Cancel(v.ctx, v.actor, v.team.Slug, v.id()), v.teamURL("/subscriptions"), "The subscription has ended.")
}
