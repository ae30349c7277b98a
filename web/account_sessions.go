package web

import (
	"bytes"

	"skillyard/internal/identity"
	"skillyard/views"
)

func showSessions(v *visit) error {
	sessions, err := v.app.Accounts.Sessions(v.ctx, v.actor, v.actor.Email)
	if err != nil {
		return err
	}
	page, current := views.SessionsPage{Person: v.actor}, identity.Hash(v.cookie(sessionCookie))
	for i, session := range sessions {
		if bytes.Equal(session.Hash, current[:]) {
			page.CurrentID, sessions[i].LastUsedAt = session.ID, new(v.app.Clock.Now())
		}
	}
	if page.Sessions, page.Pages, err = pageOf(v, "cursor", sessions); err != nil {
		return err
	}
	return v.page("Sign-ins", views.Sessions(page))
}

func endSession(v *visit) error {
	return v.finish(v.app.Accounts.EndSession(v.ctx, v.actor, v.actor.Email, v.id()), views.SessionsURL, "That browser is signed out.")
}

func endSessions(v *visit) error {
	if err := v.app.Accounts.EndSessions(v.ctx, v.actor, v.actor.Email); err != nil {
		return err
	}
	v.dropCookie(sessionCookie)
	return v.goTo("/sign-in")
}
