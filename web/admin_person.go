package web

import (
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/views"
)

func showPerson(v *visit) error {
	profile, err := v.app.Accounts.Profile(v.ctx, v.actor, v.QueryParam("email"))
	if err != nil {
		return err
	}
	page := views.PersonPage{
		Profile: profile, Reader: v.actor.Email, Now: v.app.Clock.Now(), Form: v.form,
		MayManage: v.may(authz.ManagePeople, authz.Org()), MayDeactivate: profile.ID != v.actor.UserID && profile.Email != identity.OperatorEmail,
	}
	if v.may(authz.ManageAccount, authz.Person(profile.ID)) {
		if page.Sessions, err = v.app.Accounts.Sessions(v.ctx, v.actor, profile.Email); err != nil {
			return err
		}
		page.Sessions = page.Sessions[:min(len(page.Sessions), paging.MaxLimit)]
		if page.Tokens, err = v.app.Accounts.Tokens(v.ctx, v.actor, profile.Email); err != nil {
			return err
		}
		if page.Tokens, page.Pages, err = pageOf(v, "cursor", page.Tokens); err != nil {
			return err
		}
	}
	return v.page(profile.Name, views.Person(page))
}

func deactivatePerson(v *visit) error {
	email := v.QueryParam("email")
	if _, err := v.app.Accounts.Deactivate(v.ctx, v.actor, email, v.FormValue("successor")); err != nil {
		return v.refuse(err, showPerson)
	}
	return v.finish(nil, views.PersonURL(email), "Their access has ended.")
}

func reactivatePerson(v *visit) error {
	email := v.QueryParam("email")
	_, err := v.app.Accounts.Reactivate(v.ctx, v.actor, email)
	return v.finish(err, views.PersonURL(email), "They can sign in again.")
}

func signPersonOut(v *visit) error {
	email := v.QueryParam("email")
	return v.finish(v.app.Accounts.EndSessions(v.ctx, v.actor, email), views.PersonURL(email), "They are signed out everywhere.")
}

func revokePersonsToken(v *visit) error {
	email := v.QueryParam("email")
	return v.finish(v.app.Accounts.RevokeToken(v.ctx, v.actor, email, v.id()), views.PersonURL(email), "The token is revoked.")
}
