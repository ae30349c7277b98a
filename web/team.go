package web

import (
	"skillyard/internal/app/history"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/views"
)

const overviewRows = 6

func showTeam(v *visit) error {
	few := paging.Request{Limit: overviewRows}
	skills, err := v.app.Marketplace.Search(v.ctx, v.actor, marketplace.Search{Team: v.team.Slug, Sort: "updated"}, few)
	if err != nil {
		return err
	}
	page := views.TeamPage{Team: v.team, Skills: skills, MayPublish: v.mayInTeam(authz.Publish) && v.team.ArchivedAt == nil}
	if v.mayInTeam(authz.ReadBilling) {
		month, err := v.app.Billing.TeamMonth(v.ctx, v.actor, v.team.Slug, "", "day", few)
		if err != nil {
			return err
		}
		page.Money = &month
	}
	calls, err := v.app.History.List(v.ctx, v.actor, history.Filter{Team: v.team.Slug}, few)
	if err != nil {
		return err
	}
	page.Calls = calls.Items
	return v.page(v.team.Name, views.Team(page))
}
