package web

import (
	"skillyard/internal/app/marketplace"
	"skillyard/internal/subscription"
	"skillyard/views"
)

// subscribe leads on to making a key, which is all that then stands before a first call.
func subscribe(v *visit) error {
	name, team := v.Param("name"), v.FormValue("team")
	sub, err := v.app.Marketplace.Subscribe(v.ctx, v.actor, team, marketplace.Request{
		Skill: name, Range: v.FormValue("range"), Reason: v.FormValue("reason"), Ceiling: v.FormValue("price_ceiling"), Agreed: v.agreed(),
	})
	if err != nil {
		return v.refuseAtPrice(err, showSkill)
	}
	if sub.Status == subscription.Pending {
		return v.finish(nil, views.SkillURL(name), "Your request is sent. The answer will come to your inbox.")
	}
	return v.finish(nil, views.ConnectURL(name, team, ""), "Subscribed to "+name+". The team's agents can call it now, unless they are limited to other skills.")
}
