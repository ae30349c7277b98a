package web

import (
	"net"
	"net/url"

	"skillyard/views"
	"skillyard/web/request"
)

func showSignIn(v *visit) error {
	return drawSignIn(v, v.FormValue("next"), v.FormValue("proving") != "")
}

// drawSignIn asks who someone is or, if proving, for the password that lets single sign-on have their account.
func drawSignIn(v *visit, next string, proving bool) error {
	offer, err := v.app.SignOn.Offer(v.ctx)
	if err != nil {
		return err
	}
	org, err := v.app.Accounts.Organisation(v.ctx)
	if err != nil {
		return err
	}
	page := views.SignInPage{Organisation: org.Name, Next: localPath(next), Offer: offer, Proving: proving, Form: v.form}
	// The demo's administrator can run code here, so others need the password that the server printed.
	if v.fromThisMachine() && !offer.PasswordsOff && !proving {
		for _, account := range v.demoSignIns {
			page.Demo = append(page.Demo, views.DemoSignIn(account))
		}
	}
	return v.gate("Sign in", views.SignIn(page))
}

func (v *visit) fromThisMachine() bool {
	host := (&url.URL{Host: v.Request().Host}).Hostname()
	return v.settings.PublicURL == "" && !request.Forwarded(v.Request()) &&
		net.ParseIP(v.address()).IsLoopback() && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

func signIn(v *visit) error {
	session, err := v.app.Accounts.SignIn(v.ctx, v.FormValue("email"), v.FormValue("password"), v.address())
	if err != nil {
		return v.refuse(err, showSignIn)
	}
	v.startSession(session)
	if v.FormValue("proving") != "" {
		return continueSignOn(v)
	}
	return v.goTo(v.FormValue("next"))
}
