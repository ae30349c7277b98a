package web

import (
	"net/url"

	"skillyard/views"
)

func showSecrets(v *visit) error {
	set, missing, err := v.app.Environment.Variables(v.ctx, v.actor, v.team.Slug)
	if err != nil {
		return err
	}
	if name := v.QueryParam("name"); name != "" && !v.form.Refused() {
		v.form.Values = url.Values{"name": {name}}
		for _, variable := range set {
			if variable.Name == name && !variable.Secret {
				v.form.Values.Set("kind", views.PlainSetting)
				v.form.Values.Set("value", variable.Value)
			}
		}
	}
	page := views.SecretsPage{Team: v.team, Form: v.form}
	if page.Missing, page.MissingPages, err = pageOf(v, "missing", missing); err != nil {
		return err
	}
	if page.Variables, page.Pages, err = pageOf(v, "cursor", set); err != nil {
		return err
	}
	return v.page("Secrets · "+v.team.Name, views.Secrets(page))
}

func setSecret(v *visit) error {
	secret := v.FormValue("kind") != views.PlainSetting
	variable, err := v.app.Environment.Set(v.ctx, v.actor, v.team.Slug, v.Request().PostFormValue("name"), v.Request().PostFormValue("value"), secret)
	if err != nil {
		if secret {
			v.Request().PostForm.Del("value")
		}
		return v.refuse(err, showSecrets)
	}
	return v.finish(nil, v.teamURL("/secrets"), variable.Name+" is saved. The next call gets it.")
}

func deleteSecret(v *visit) error {
	return v.finish(v.app.Environment.Delete(v.ctx, v.actor, v.team.Slug, v.Param("name")), v.teamURL("/secrets"), v.Param("name")+" is deleted.")
}
