package web

import (
	"crypto/rand"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/views"
	"skillyard/views/ui"
)

func showFinance(v *visit) error {
	overview, err := v.app.Billing.Overview(v.ctx, v.actor, v.QueryParam("month"))
	if err != nil {
		return err
	}
	teams, err := overview.Page(v.paging())
	if err != nil {
		return err
	}
	return v.page("Finance", views.Finance(views.FinancePage{
		Shown: teams.Items, Pages: v.pages(teams.Next),
		Overview: overview, Tabs: v.financeTabs(), MayGrant: v.may(authz.Grant, authz.Org()), GrantTo: v.QueryParam("team"), Key: rand.Text(), Form: v.form,
	}))
}

// grant carries the form's key, so that a double click grants once.
func grant(v *visit) error {
	team := v.FormValue("team")
	granted, err := v.app.Budgeting.Grant(v.ctx, v.actor, team, budgeting.GrantForm{
		Amount: v.FormValue("amount"), Memo: v.FormValue("memo"), IdempotencyKey: v.FormValue("key"),
	})
	if err != nil {
		return v.refuse(err, showFinance)
	}
	ctx, err := v.viewContext()
	return v.finish(err, "/billing", "Granted "+ui.Money(ctx, granted.Amount)+" to "+team+".")
}
