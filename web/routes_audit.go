package web

func mountAudit(public, private door) {
	private.page("/admin/audit", showAudit)
}
