package web

import (
	"skillyard/internal/app/billing"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/views"
)

const ledgerRows = 15

func showTeamBilling(v *visit) error {
	month, kind := v.QueryParam("month"), v.QueryParam("kind")
	money, err := teamMoney(v, month)
	if err != nil {
		return err
	}
	lines, err := v.app.Billing.Lines(v.ctx, v.actor, v.team.Slug, billing.LineFilter{Month: month, Kind: kind},
		paging.Request{Limit: ledgerRows, Cursor: v.QueryParam("cursor")})
	if err != nil {
		return err
	}
	return v.page("Billing · "+v.team.Name, views.TeamBilling(views.TeamBillingPage{
		Team: v.team, Tabs: v.teamBillingTabs(), Money: money, Lines: lines.Items, Kind: kind, Pages: v.pages(lines.Next), MayGrant: v.mayInTeam(authz.Grant),
	}))
}

func teamMoney(v *visit, month string) (*views.TeamMoney, error) {
	report, err := v.app.Billing.TeamMonth(v.ctx, v.actor, v.team.Slug, month)
	if err != nil {
		return nil, err
	}
	balance, err := v.app.Billing.Balance(v.ctx, v.actor, v.team.Slug)
	if err != nil {
		return nil, err
	}
	settings, err := v.app.Billing.Settings(v.ctx)
	if err != nil {
		return nil, err
	}
	return &views.TeamMoney{TeamMonth: report, Balance: balance, Today: settings.Day(v.app.Clock.Now())}, nil
}
