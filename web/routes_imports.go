package web

import (
	"skillyard/internal/app/importing"
	"skillyard/views"
)

func mountImports(_, private door) {
	private.form(views.ImportMCPURL, showImportMCP, previewMCP)
	private.taking(importing.MaxDocumentBytes).form(views.ImportOpenAPIURL, showImportOpenAPI, previewOpenAPI)
	private.page("/teams/:team/imports", inTeam(showSkillImports))
	private.form("/teams/:team/imports/:id", inTeam(showSkillImport), inTeam(startImport))
	private.action("/teams/:team/imports/:id/read", inTeam(readImportAgain))
	private.action("/teams/:team/imports/:id/watch", inTeam(watchImport(true, "It is read every hour.")))
	private.action("/teams/:team/imports/:id/unwatch", inTeam(watchImport(false, "It is now read only when you ask.")))
	private.action("/teams/:team/imports/:id/discard", inTeam(discardImport))
}
