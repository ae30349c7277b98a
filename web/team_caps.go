package web

import (
	"strconv"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/ledger"
	"skillyard/views"
)

func showCaps(v *visit) error {
	caps, err := v.app.Budgeting.Caps(v.ctx, v.actor, v.team.Slug)
	if err != nil {
		return err
	}
	page := views.CapsPage{Team: v.team, Tabs: v.teamBillingTabs(), Caps: caps, Chosen: v.QueryParam("on"), Form: v.form, MayManage: v.mayInTeam(authz.ManageCaps)}
	if page.MayManage {
		if page.Spenders, err = v.app.Budgeting.Spenders(v.ctx, v.actor, v.team.Slug); err != nil {
			return err
		}
	}
	return v.page("Caps · "+v.team.Name, views.Caps(page))
}

// spender reads agent:ID or subscription:ID. Anything else names nothing.
func (v *visit) spender() ledger.Spender {
	kind, number, _ := strings.Cut(v.FormValue("on"), ":")
	id, _ := strconv.ParseInt(number, 10, 64)
	return map[string]ledger.Spender{"agent": {AgentID: id}, "subscription": {SubscriptionID: id}}[kind]
}

func setCap(v *visit) error {
	set, err := v.app.Budgeting.SetCap(v.ctx, v.actor, v.team.Slug, v.spender(), v.FormValue("monthly_cap"))
	if err != nil {
		return v.refuse(err, showCaps)
	}
	return v.finish(nil, views.CapsURL(v.team.Slug), "The cap on "+set.Name+" is saved.")
}

func removeCap(v *visit) error {
	return v.finish(v.app.Budgeting.RemoveCap(v.ctx, v.actor, v.team.Slug, v.spender()), views.CapsURL(v.team.Slug), "The cap is lifted.")
}
