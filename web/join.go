package web

import (
	"skillyard/internal/app/accounts"
	"skillyard/internal/identity"
	"skillyard/views"
)

func showJoin(v *visit) error {
	offer, err := v.app.Accounts.Invitation(v.ctx, v.Param("token"))
	if err != nil {
		return err
	}
	signOn, err := v.app.SignOn.Offer(v.ctx)
	if err != nil {
		return err
	}
	if signOn.PasswordsOff && !v.signedIn() {
		return v.gate("Join "+offer.Team.Name, views.JoinBySignOn(offer, signOn.Name, v.Request().URL.Path))
	}
	return v.gate("Join "+offer.Team.Name, views.Join(views.JoinPage{
		Invitation: offer, Path: v.Request().URL.Path, SignedInAs: v.actor.Email, Form: v.form,
	}))
}

func join(v *visit) error {
	team, err := acceptInvitation(v)
	if err != nil {
		return v.refuse(err, showJoin)
	}
	return v.finish(nil, views.TeamURL(team.Slug), "You have joined "+team.Name+".")
}

func acceptInvitation(v *visit) (identity.Team, error) {
	if v.signedIn() {
		return v.app.Accounts.Join(v.ctx, v.actor, v.Param("token"))
	}
	team, session, err := v.app.Accounts.JoinAsNewcomer(v.ctx, v.Param("token"), newcomer(v))
	if err == nil {
		v.startSession(session)
	}
	return team, err
}

func newcomer(v *visit) accounts.Newcomer {
	return accounts.Newcomer{Email: v.FormValue("email"), Name: v.FormValue("name"), Password: v.FormValue("password"), Address: v.address()}
}
