package web

import (
	"skillyard/internal/app/billing"
	"skillyard/views"
	"skillyard/views/ui"
)

func showNet(v *visit) error {
	overview, err := v.app.Billing.Overview(v.ctx, v.actor, v.QueryParam("month"))
	if err != nil {
		return err
	}
	teams, err := overview.Page(v.paging().Or("-net"))
	if err != nil {
		return err
	}
	return v.page("Net per team", views.FinanceNet(v.financeTabs(), overview, teams.Items, v.pages(teams.Next)))
}

func showDebts(v *visit) error {
	debts, err := v.app.Billing.Debts(v.ctx, v.actor, v.QueryParam("month"), v.paging())
	if err != nil {
		return err
	}
	return v.page("Who owes whom", views.FinanceDebts(v.financeTabs(), debts, v.pages(debts.Next)))
}

func showSpendingByCostCentre(v *visit) error {
	centres, err := v.app.Billing.CostCentres(v.ctx, v.actor, v.QueryParam("month"), v.paging())
	if err != nil {
		return err
	}
	return v.page("By cost centre", views.FinanceCentres(v.financeTabs(), centres, v.pages(centres.Next)))
}

func showLedger(v *visit) error { return ledgerPage(v, "Ledger", v.financeTabs()) }

func showTeamLedger(v *visit) error {
	return ledgerPage(v, "Ledger · "+v.team.Name, v.teamBillingTabs())
}

func ledgerPage(v *visit, title string, tabs []ui.Link) error {
	filter := billing.LineFilter{
		Month: v.QueryParam("month"), Day: v.QueryParam("day"), Kind: v.QueryParam("kind"),
		Team: v.QueryParam("team"), Provider: v.QueryParam("provider"), Skill: v.QueryParam("skill"),
		Caller: v.QueryParam("caller"), Subscription: v.QueryParam("subscription"),
		CostCentre: v.QueryParam("cost_centre"), Corrects: v.QueryParam("corrects"),
	}
	lines, err := v.app.Billing.Lines(v.ctx, v.actor, v.team.Slug, filter, v.paging())
	if err != nil {
		return err
	}
	return v.page(title, views.Ledger(views.LedgerPage{Ledger: lines, Team: v.team.Slug, Tabs: tabs, Filter: filter, Pages: v.pages(lines.Next)}))
}
