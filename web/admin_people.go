package web

import (
	"skillyard/internal/authz"
	"skillyard/views"
)

func showPeople(v *visit) error { return drawPeople(v, "", "") }

func drawPeople(v *visit, linkFor, token string) error {
	people, err := v.app.Accounts.People(v.ctx, v.actor, v.QueryParam("q"), v.paging().Or("name"))
	if err != nil {
		return err
	}
	roles, err := v.app.Access.Choices(v.ctx, v.actor, "")
	if err != nil {
		return err
	}
	offer, err := v.app.SignOn.Offer(v.ctx)
	if err != nil {
		return err
	}
	return v.page("People", views.People(views.PeoplePage{
		People: people.Items, Roles: roles, Pages: v.pages(people.Next), Query: v.QueryParam("q"),
		MayManage: v.may(authz.ManagePeople, authz.Org()), Form: v.form, PasswordsOff: offer.PasswordsOff,
		LinkFor: linkFor, Link: v.origin() + "/password/" + token,
	}))
}

func createPerson(v *visit) error {
	user, token, err := v.app.Accounts.CreatePerson(v.ctx, v.actor, v.FormValue("email"), v.FormValue("name"), v.FormValue("role"))
	if err != nil {
		return v.refuse(err, showPeople)
	}
	if token == "" {
		return v.finish(nil, "/admin/people", user.Name+" can now use single sign-on.")
	}
	return drawPeople(v, user.Email, token)
}

func newPasswordLink(v *visit) error {
	token, err := v.app.Accounts.NewPasswordLink(v.ctx, v.actor, v.FormValue("email"))
	if err != nil {
		return err
	}
	return drawPeople(v, v.FormValue("email"), token)
}

func setOrganisationRole(v *visit) error {
	user, err := v.app.Accounts.SetRole(v.ctx, v.actor, v.FormValue("email"), v.FormValue("role"))
	if err == nil && user.ID == v.actor.UserID {
		return v.finish(nil, "/", "Your role is saved.")
	}
	return v.finish(err, "/admin/people", "The role of "+user.Name+" is saved.")
}
