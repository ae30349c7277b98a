package web

import (
	"fmt"
	"strconv"

	"skillyard/internal/manifest"
	"skillyard/views"
)

func showReleases(v *visit) error { return drawReleases(v, nil) }

// drawReleases shows the findings, if any, for which the draft was refused.
func drawReleases(v *visit, refusal manifest.Findings) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	events, err := v.app.Marketplace.BreakerEvents(v.ctx, v.actor, head.Name, v.paging())
	if err != nil {
		return err
	}
	p := views.ReleasesPage{SkillHead: head, Refusal: refusal, Events: events.Items, Pages: v.pages(events.Next), Form: v.form}
	if p.Shown, p.ShownPages, err = pageOf(v, "versions", head.Versions); err != nil {
		return err
	}
	return v.page("Releases · "+head.Name, views.Releases(p))
}

func promote(v *visit) error {
	// Anything but a number becomes 0, which the use case refuses.
	percent, _ := strconv.Atoi(v.FormValue("percent"))
	version := v.FormValue("version")
	_, err := v.app.Publishing.Promote(v.ctx, v.actor, v.Param("name"), version, percent)
	return v.finish(err, v.skillURL("/releases"), fmt.Sprintf("%s now takes %d%% of its major version's calls.", version, percent))
}

func rollBack(v *visit) error {
	_, err := v.app.Publishing.RollBack(v.ctx, v.actor, v.Param("name"))
	return v.finish(err, v.skillURL("/releases"), "Rolled back.")
}
