package web

import (
	"skillyard/internal/sheet"
	"skillyard/views"
)

func mountAccounts(public, private door) {
	public.form("/password/:token", showChoosePassword, choosePassword)
	public.form(views.ForgotPasswordURL, showForgotPassword, askForReset)
	private.action("/sign-out", signOut)
	private.page(views.SessionsURL, showSessions)
	private.action(views.SessionsURL+"/end", endSessions)
	private.action(views.SessionsURL+"/:id/end", endSession)
	private.form("/account", showAccount, createToken)
	private.action("/account/tokens/:id/revoke", revokeToken)
	private.form("/account/mail", showMailChoice, chooseMail)
	private.form("/account/password", showChangePassword, changePassword)
	private.form("/admin/people", showPeople, createPerson)
	private.result("/admin/people/password-link", "/admin/people", newPasswordLink)
	private.action("/admin/people/role", setOrganisationRole)
	private.form("/admin/people/account", showPerson, deactivatePerson)
	private.action("/admin/people/account/reactivate", reactivatePerson)
	private.action("/admin/people/account/sign-out", signPersonOut)
	private.action("/admin/people/account/tokens/:id/revoke", revokePersonsToken)
	private.taking(sheet.MaxBytes).form(views.PeopleImportsURL, showPeopleImports, previewPeopleImport)
	private.page(views.PeopleImportsURL+"/template", downloadPeopleTemplate)
	private.form(views.PeopleImportsURL+"/:id", showPeopleImport, applyPeopleImport)

	private.form("/teams/:team/agents/:id/keys", inTeam(showAgentKeys), inTeam(rotateKey))
	private.action("/teams/:team/agents/:id/keys/:key/revoke", inTeam(revokeKey))
	private.form("/teams/:team/archive", inTeam(showArchive), inTeam(archiveTeam))
	private.action("/teams/:team/restore", inTeam(restoreTeam))
}
