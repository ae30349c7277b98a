package web

import (
	"net/url"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/views"
	"skillyard/views/ui"
)

func showSettings(v *visit) error {
	if err := v.app.Authorize(v.actor, authz.ManageSettings, authz.Org()); err != nil {
		return err
	}
	settings, err := v.app.Publishing.Settings(v.ctx, v.actor)
	if err != nil {
		return err
	}
	weights, err := v.app.Tools.Weights(v.ctx)
	if err != nil {
		return err
	}
	form := ui.Form{Values: url.Values{}}
	if settings.RequireReview {
		form.Values.Set("require_review", "true")
	}
	return v.page("Settings", views.Settings(form, weights, v.form))
}

func saveSettings(v *visit) error {
	err := v.app.Publishing.SaveSettings(v.ctx, v.actor, catalog.Settings{RequireReview: v.FormValue("require_review") != ""})
	return v.finish(err, "/admin/settings", "The settings are saved.")
}
