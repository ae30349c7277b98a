package web

import (
	"net/http"
	"strings"

	"skillyard/internal/app/signon"
	"skillyard/views"
)

// signOnCookie is SameSite=Lax like the others, so it comes back with the provider's redirect.
const signOnCookie = "skillyard_sign_on"

// beginSignOn is reached by a link: the content policy lets no form lead to another site.
func beginSignOn(v *visit) error {
	departure := signon.Departure{RedirectURI: v.origin() + signon.ReturnPath, Next: localPath(v.QueryParam("next"))}
	if token, invited := strings.CutPrefix(departure.Next, "/join/"); invited {
		departure.Invitation = token
	}
	address, ticket, err := v.app.SignOn.Begin(v.ctx, departure)
	if err != nil {
		return v.refuse(err, showSignIn)
	}
	v.setCookie(signOnCookie, ticket, signon.FlowLifetime)
	return v.Redirect(http.StatusSeeOther, address)
}

func finishSignOn(v *visit) error {
	visitor := v.actor
	visitor.Address = v.address()
	out, err := v.app.SignOn.Finish(v.ctx, visitor, signon.Return{
		Ticket: v.cookie(signOnCookie), State: v.QueryParam("state"), Code: v.QueryParam("code"), Error: v.QueryParam("error"),
	})
	if err != nil {
		return v.refuse(err, func(v *visit) error { return drawSignIn(v, out.Next, out.NeedsPassword) })
	}
	v.dropCookie(signOnCookie)
	v.startSession(out.Session)
	return v.goTo(out.Next)
}

// continueSignOn follows the password that proves an account, with a link for the same reason as beginSignOn's.
func continueSignOn(v *visit) error {
	offer, err := v.app.SignOn.Offer(v.ctx)
	if err != nil {
		return err
	}
	return v.gate("One more step", views.ContinueSignOn(offer.Name, localPath(v.FormValue("next"))))
}
