package web

import "skillyard/views"

func mountAdoption(_, private door) {
	private.page(views.AdoptionURL, showAdoption)
	private.page(views.OutsideToolsURL, showOutsideTools)
	private.form(views.OutsideToolsURL+"/:tool", showOutsideTool, linkOutsideTool)
	private.action(views.OutsideToolsURL+"/:tool/unlink", unlinkOutsideTool)
	private.action(views.OutsideToolsURL+"/:tool/forget", forgetOutsideTool)
}
