package web

import (
	"net"
	"net/url"

	"skillyard/views"
	"skillyard/web/request"
)

func showSignIn(v *visit) error {
	org, err := v.app.Accounts.Organisation(v.ctx)
	if err != nil {
		return err
	}
	page := views.SignInPage{Organisation: org.Name, Next: localPath(v.FormValue("next")), Form: v.form}
	// The demo's administrator can run code here, so others need the password that the server printed.
	if v.fromThisMachine() {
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
	return v.goTo(v.FormValue("next"))
}
