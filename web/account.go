package web

import "skillyard/views"

func showAccount(v *visit) error { return drawAccount(v, "") }

func drawAccount(v *visit, newToken string) error {
	tokens, err := v.app.Accounts.Tokens(v.ctx, v.actor, v.actor.Email)
	if err != nil {
		return err
	}
	page := views.AccountPage{Person: v.actor, NewToken: newToken, Now: v.app.Clock.Now(), Form: v.form}
	if page.Tokens, page.Pages, err = pageOf(v, "cursor", tokens); err != nil {
		return err
	}
	return v.page("Account", views.Account(page))
}

func createToken(v *visit) error {
	_, secret, err := v.app.Accounts.CreateToken(v.ctx, v.actor, v.actor.Email, v.FormValue("name"), v.span("expires_in_days"))
	if err != nil {
		return v.refuse(err, showAccount)
	}
	return drawAccount(v, secret)
}

func revokeToken(v *visit) error {
	return v.finish(v.app.Accounts.RevokeToken(v.ctx, v.actor, v.actor.Email, v.id()), "/account", "The token is revoked.")
}
