package web

func mountAccounts(public, private door) {
	public.form("/password/:token", showChoosePassword, choosePassword)
	private.action("/sign-out", signOut)
	private.form("/account", showAccount, createToken)
	private.action("/account/tokens/:id/revoke", revokeToken)
	private.form("/account/mail", showMailChoice, chooseMail)
	private.form("/account/password", showChangePassword, changePassword)
	private.form("/admin/people", showPeople, createPerson)
	private.result("/admin/people/password-link", "/admin/people", newPasswordLink)
	private.action("/admin/people/role", setOrganisationRole)
}
