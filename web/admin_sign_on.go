package web

import (
	"strings"

	"skillyard/internal/app/signon"
	"skillyard/internal/fault"
	"skillyard/views"
)

func showSignOn(v *visit) error {
	status, err := v.app.SignOn.Status(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.page("Single sign-on", views.SignOn(views.SignOnPage{
		Status: status, RedirectURI: v.origin() + signon.ReturnPath, PublicURL: v.app.PublicURL, Form: v.form,
	}))
}

func setUpSignOn(v *visit) error {
	settings := signon.Settings{
		Name: v.FormValue("name"), Issuer: v.FormValue("issuer"), ClientID: v.FormValue("client_id"), Scopes: v.FormValue("scopes"),
		GroupsClaim: v.FormValue("groups_claim"), Audience: v.FormValue("audience"), OpenToAll: v.FormValue("accounts") == "all",
	}
	if secret := strings.TrimSpace(v.FormValue("client_secret")); secret != "" || v.FormValue("no_secret") != "" {
		settings.ClientSecret = &secret
	}
	if err := v.app.SignOn.SetUp(v.ctx, v.actor, settings); err != nil {
		return v.refuse(err, showSignOn)
	}
	return v.finish(nil, views.SignOnURL, "The issuer answered, and the settings are saved.")
}

func turnOffSignOn(v *visit) error {
	return v.finish(v.app.SignOn.TurnOff(v.ctx, v.actor), views.SignOnURL, "Single sign-on is off.")
}

func turnPasswordsOff(v *visit) error {
	return v.finish(v.app.SignOn.SetPasswords(v.ctx, v.actor, false), views.SignOnURL, "Passwords are off.")
}

func turnPasswordsOn(v *visit) error {
	return v.finish(v.app.SignOn.SetPasswords(v.ctx, v.actor, true), views.SignOnURL, "Passwords are on.")
}

func untiePerson(v *visit) error {
	err := v.app.SignOn.Untie(v.ctx, v.actor, v.FormValue("email"))
	if fault.Is(err, fault.NotFound) {
		err = fault.Field("email", "%s", fault.From(err).Message)
	}
	return v.finish(err, views.SignOnURL, "The account is untied. The next person to sign in with its address gets it.")
}

func showGroupMappings(v *visit) error {
	mappings, err := v.app.SignOn.Mappings(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	roles, err := v.app.SignOn.MappableRoles(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.page("Groups · Single sign-on", views.GroupMappings(views.GroupMappingsPage{
		Mappings: mappings.Items, Pages: v.pages(mappings.Next), Roles: roles, Form: v.form,
	}))
}

func addGroupMapping(v *visit) error {
	if _, err := v.app.SignOn.AddMapping(v.ctx, v.actor, v.FormValue("group"), v.FormValue("team"), v.FormValue("role")); err != nil {
		return v.refuse(err, showGroupMappings)
	}
	return v.finish(nil, views.SignOnURL+"/groups", "The group's people get the role at their next sign-in.")
}

func removeGroupMapping(v *visit) error {
	return v.finish(v.app.SignOn.RemoveMapping(v.ctx, v.actor, v.id()), views.SignOnURL+"/groups", "The mapping is removed.")
}

func showLinkedAgents(v *visit) error {
	links, err := v.app.SignOn.AgentLinks(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	offer, err := v.app.SignOn.Offer(v.ctx)
	if err != nil {
		return err
	}
	return v.page("Agents · Single sign-on", views.LinkedAgents(views.LinkedAgentsPage{
		SetUp: offer.Issuer != "", Links: links.Items, Pages: v.pages(links.Next), Form: v.form,
	}))
}

func linkAgent(v *visit) error {
	link, err := v.app.SignOn.LinkAgent(v.ctx, v.actor, v.FormValue("team"), v.FormValue("agent"), v.FormValue("kind"), v.FormValue("value"))
	if err != nil {
		return v.refuse(err, showLinkedAgents)
	}
	return v.finish(nil, views.SignOnURL+"/agents", link.AgentName+" can now call with the provider's tokens.")
}

func unlinkAgent(v *visit) error {
	return v.finish(v.app.SignOn.UnlinkAgent(v.ctx, v.actor, v.id()), views.SignOnURL+"/agents", "The link is removed.")
}
