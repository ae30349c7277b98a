package web

import "skillyard/views"

func showChoosePassword(v *visit) error {
	email, err := v.app.Accounts.PasswordLinkFor(v.ctx, v.Param("token"))
	if err != nil {
		return err
	}
	return v.gate("Choose a password", views.ChoosePassword(v.Request().URL.Path, email, v.form))
}

func choosePassword(v *visit) error {
	session, err := v.app.Accounts.ChoosePassword(v.ctx, v.Param("token"), v.FormValue("password"), v.address())
	if err != nil {
		return v.refuse(err, showChoosePassword)
	}
	v.startSession(session)
	return v.finish(nil, "/", "Your password is set.")
}

func showChangePassword(v *visit) error {
	offer, err := v.app.SignOn.Offer(v.ctx)
	if err != nil {
		return err
	}
	if offer.PasswordsOff {
		return v.page("Password", views.NoPassword(v.actor, offer.Name, v.form))
	}
	return v.page("Password", views.ChangePassword(v.actor, v.form))
}

func changePassword(v *visit) error {
	session, err := v.app.Accounts.ChangePassword(v.ctx, v.actor, v.FormValue("current_password"), v.FormValue("password"))
	if err != nil {
		return v.refuse(err, showChangePassword)
	}
	v.startSession(session)
	return v.finish(nil, "/account/password", "Your password is changed, and your other browsers are signed out.")
}
