package web

import (
	"fmt"
	"strconv"

	"skillyard/internal/authz"
	"skillyard/views"
)

func showReleases(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	return v.page("Releases · "+head.Name, views.Releases(head, v.may(authz.Release, authz.Team(head.Team.ID))))
}

func promote(v *visit) error {
	// Anything but a number becomes 0, which the use case refuses.
	percent, _ := strconv.Atoi(v.FormValue("percent"))
	version := v.FormValue("version")
	_, err := v.app.Publishing.Promote(v.ctx, v.actor, v.Param("name"), version, percent)
	return v.finish(err, views.SkillURL(v.Param("name"))+"/releases", fmt.Sprintf("%s now takes %d%% of its major version's calls.", version, percent))
}

func rollBack(v *visit) error {
	_, err := v.app.Publishing.RollBack(v.ctx, v.actor, v.Param("name"))
	return v.finish(err, views.SkillURL(v.Param("name"))+"/releases", "Rolled back.")
}
