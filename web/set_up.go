package web

import (
	"skillyard/internal/app/accounts"
	"skillyard/views"
)

func showSetUp(v *visit) error {
	if err := v.app.Accounts.CheckSetUpLink(v.ctx, v.Param("token")); err != nil {
		return err
	}
	settings, err := v.app.Billing.Settings(v.ctx)
	if err != nil {
		return err
	}
	return v.gate("Set up", views.SetUp(v.Request().URL.Path, settings.Currency, settings.Zone.String(), v.form))
}

func setUp(v *visit) error {
	session, err := v.app.Accounts.SetUp(v.ctx, v.Param("token"), accounts.SetUpForm{
		Newcomer: newcomer(v), Organisation: v.FormValue("organisation"),
		Also: v.app.Billing.Configuring(v.FormValue("currency"), v.FormValue("billing_zone")),
	})
	if err != nil {
		return v.refuse(err, showSetUp)
	}
	v.startSession(session)
	return v.goTo("/")
}
