package web

import (
	"skillyard/internal/fault"
	"skillyard/views"
)

func showForgotPassword(v *visit) error {
	closed := ""
	if err := v.app.Accounts.CheckResets(v.ctx); fault.Is(err, fault.Conflict) || fault.Is(err, fault.Forbidden) {
		closed = fault.From(err).Message
	} else if err != nil {
		return err
	}
	return v.gate("Forgot your password?", views.ForgotPassword(closed, v.QueryParam("sent") != "", v.form))
}

func askForReset(v *visit) error {
	if err := v.app.Accounts.AskForReset(v.ctx, v.FormValue("email"), v.address()); err != nil {
		return v.refuse(err, showForgotPassword)
	}
	return v.goTo(views.ForgotPasswordURL + "?sent=true")
}
