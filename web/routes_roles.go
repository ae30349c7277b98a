package web

import "skillyard/views"

func mountRoles(_, private door) {
	private.page(views.WhyURL, showWhy)
	private.page(views.RolesURL, showRoles)
	private.form(views.RolesURL+"/new", showNewRole, createRole)
	private.form(views.RolesURL+"/classifications", showClassifications, setClassifications)
	private.form(views.RolesURL+"/:role", showRole, saveRole)
	private.action(views.RolesURL+"/:role/delete", deleteRole)
	private.form(views.RolesURL+"/:role/holders", showRoleHolders, grantRole)
	private.action(views.RolesURL+"/:role/holders/:id/revoke", revokeRole)
}
