package web

import (
	"skillyard/internal/app/signon"
	"skillyard/views"
)

func mountSignOn(public, private door) {
	// These two are steps on the way to and from the provider, and no pages of their own.
	public.echo.GET(views.BeginSignOnPath, public.to(beginSignOn))
	public.echo.GET(signon.ReturnPath, public.to(finishSignOn))

	private.form("/admin/sign-on", showSignOn, setUpSignOn)
	private.action("/admin/sign-on/off", turnOffSignOn)
	private.action("/admin/sign-on/passwords/off", turnPasswordsOff)
	private.action("/admin/sign-on/passwords/on", turnPasswordsOn)
	private.action("/admin/sign-on/untie", untiePerson)
	private.form("/admin/sign-on/groups", showGroupMappings, addGroupMapping)
	private.action("/admin/sign-on/groups/:id/remove", removeGroupMapping)
	private.form("/admin/sign-on/agents", showLinkedAgents, linkAgent)
	private.action("/admin/sign-on/agents/:id/remove", unlinkAgent)
}
