package web

import (
	"skillyard/internal/authz"
	"skillyard/views"
)

func showTeamBilling(v *visit) error {
	month, err := v.app.Billing.TeamMonth(v.ctx, v.actor, v.team.Slug, v.QueryParam("month"), v.QueryParam("by"), v.paging())
	if err != nil {
		return err
	}
	return v.page("Billing · "+v.team.Name, views.TeamBilling(views.TeamBillingPage{
		Team: v.team, Tabs: v.teamBillingTabs(), Money: &month, Pages: v.pages(month.Spending.Next), MayGrant: v.mayInTeam(authz.Grant),
	}))
}

func showEarnings(v *visit) error {
	earnings, err := v.app.Billing.Earnings(v.ctx, v.actor, v.team.Slug, v.QueryParam("month"), v.QueryParam("by"), v.paging())
	if err != nil {
		return err
	}
	return v.page("Earnings · "+v.team.Name, views.TeamEarnings(v.team, v.teamBillingTabs(), earnings, v.pages(earnings.Next)))
}
