package web

import (
	"errors"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/catalog"
)

// setAccess comes back with a question if the change would stop a subscriber's calls.
func setAccess(v *visit) error {
	typed := marketplace.Access{Visibility: catalog.Visibility(v.FormValue("visibility")), Teams: []string{}, ApproveSubscribers: v.FormValue("approve_subscribers") != ""}
	if typed.Visibility == catalog.ToTeams {
		typed.Teams = append(typed.Teams, v.Request().PostForm["teams"]...)
	}
	_, err := v.app.Marketplace.SetAccess(v.ctx, v.actor, v.Param("name"), marketplace.AccessChange{
		Visibility: typed.Visibility, Teams: typed.Teams, ApproveSubscribers: &typed.ApproveSubscribers, Confirm: v.FormValue("confirm") != "",
	})
	if unconfirmed, is := errors.AsType[*marketplace.UnconfirmedError](err); is {
		return drawSkillSettings(v, typed, unconfirmed.Effects)
	} else if err != nil {
		return v.refuse(err, func(v *visit) error { return drawSkillSettings(v, typed, "") })
	}
	return v.finish(nil, v.skillURL("/settings"), "Access is saved.")
}
