package web

import (
	"skillyard/internal/authz"
	"skillyard/views"
)

func showSubscribers(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	subs, err := v.app.Marketplace.Subscribers(v.ctx, v.actor, head.Name, v.paging().Or("-since"))
	if err != nil {
		return err
	}
	return v.page("Subscribers · "+head.Name, views.Subscribers(head, subs.Items, v.pages(subs.Next), v.may(authz.ManageSubscribers, authz.Team(head.Team.ID))))
}

func decideSubscriber(v *visit) error {
	_, err := v.app.Marketplace.Decide(v.ctx, v.actor, v.Param("name"), v.id(), v.Param("decision"), v.FormValue("reason"))
	return v.finish(err, views.SkillURL(v.Param("name"))+"/subscribers", "The subscription is "+v.Param("decision")+"d, and the team has been told.")
}
