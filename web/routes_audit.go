package web

import "skillyard/views"

func mountAudit(_, private door) {
	private.page(views.AuditURL, showAudit)
	private.page(views.AuditURL+"/entries/:id", showAuditEntry)
	private.action(views.AuditURL+"/export", exportAudit)
	private.form(views.AuditCallsURL, showAuditCalls, exportAuditCalls)
	private.form(views.AuditChainURL, showAuditChain, verifyAudit)
	private.action(views.AuditChainURL+"/head", exportAuditHead)
}
