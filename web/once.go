package web

import (
	"errors"
	"net/http"
	"net/url"

	"skillyard/internal/fault"
	"skillyard/views/ui"
)

const sentAlready = "That form was sent already, so nothing more was made. If you missed the key or link that it showed, make a new one."

// once runs a handler, unless its form holds ui.Once and has been sent before.
func (v *visit) once(act handler) error {
	token := v.Request().PostForm.Get(ui.OnceField)
	if token == "" || !v.signedIn() {
		return act(v)
	}
	first, err := v.app.Accounts.ClaimForm(v.ctx, v.actor, token)
	if err != nil {
		return err
	}
	if !first {
		v.setFlash(doneCookie, sentAlready)
		return v.goBack()
	}
	// After a failure of our own the change may have been made, so only a refusal frees the token.
	err = act(v)
	if v.form.Refused() && v.status < http.StatusInternalServerError || err != nil && fault.From(err).Code != fault.Internal {
		if stuck := v.app.Accounts.ReleaseForm(v.ctx, v.actor, token); stuck != nil {
			return errors.Join(err, stuck)
		}
	}
	return err
}

// goBack leads to the page that held the form, or home if the browser does not say which it was.
func (v *visit) goBack() error {
	from, err := url.Parse(v.Request().Referer())
	if err != nil {
		return v.goTo("/")
	}
	return v.goTo(from.RequestURI())
}

// result is an action that draws a page which cannot be shown twice. Opening its address again leads back.
func (d door) result(path, back string, act handler) {
	d.action(path, act)
	d.echo.GET(path, d.to(func(v *visit) error { return v.goTo(back) }))
}
