package web

import "skillyard/views"

func mountSources(public, private door) {
	private.page("/teams/:team/sources", inTeam(showSources))
	private.form("/teams/:team/sources/new", inTeam(showLinkSource), inTeam(linkSource))
	private.page("/teams/:team/sources/:id", inTeam(showSource))
	private.form("/teams/:team/sources/:id/edit", inTeam(showEditSource), inTeam(editSource))
	private.action("/teams/:team/sources/:id/sync", inTeam(syncSource))
	private.action("/teams/:team/sources/:id/unlink", inTeam(unlinkSource))
	private.form(views.AllSourcesURL, showAllSources, allowSourceFolder)
	private.action(views.AllSourcesURL+"/folders/:id/withdraw", withdrawSourceFolder)
	// Its signature stands in for a session and a form's token.
	public.echo.POST("/hooks/sources/:id", public.wakeSource)
}
