package web

import (
	"cmp"

	"skillyard/views"
)

// disableSkill stops the version that the form names, or else the whole skill.
func disableSkill(v *visit) error {
	version := v.FormValue("what")
	if version == views.WholeSkill {
		version = ""
	}
	listing, err := v.app.Publishing.Disable(v.ctx, v.actor, v.Param("name"), version, v.FormValue("reason"))
	if err != nil {
		return v.refuse(err, showSkillSettings)
	}
	return v.finish(nil, v.skillURL("/settings"), cmp.Or(version, listing.Name)+" is disabled.")
}

func enableSkill(v *visit) error {
	version := v.QueryParam("version")
	_, err := v.app.Publishing.Enable(v.ctx, v.actor, v.Param("name"), version)
	return v.finish(err, v.skillURL("/settings"), cmp.Or(version, v.Param("name"))+" is enabled.")
}

func endRuns(v *visit) error {
	_, err := v.app.Publishing.TerminateRuns(v.ctx, v.actor, v.Param("name"))
	return v.finish(err, v.skillURL("/settings"), "Its running calls are ended, and cost nothing.")
}
