package web

import (
	"fmt"
	"strconv"

	"skillyard/internal/manifest"
	"skillyard/views"
	"skillyard/web/request"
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
	if err := addRollout(v, &p); err != nil {
		return err
	}
	return v.page("Releases · "+head.Name, views.Releases(p))
}

func addRollout(v *visit, p *views.ReleasesPage) (err error) {
	if p.Rollout, err = v.app.Releasing.State(v.ctx, v.actor, p.Name); err != nil {
		return err
	}
	if p.History, p.HistoryPages, err = pageOf(v, "history", p.Rollout.Events); err != nil || !p.MayRelease {
		return err
	}
	if version := p.InShadow(); version != nil {
		if p.Shadow, err = v.app.Releasing.Shadow(v.ctx, v.actor, p.Name, version.Version); err != nil {
			return err
		}
	}
	for _, old := range p.Rollout.Sunsets {
		if old.Date.Before(p.Now.AddDate(0, 0, -views.SunsetShownDays)) {
			continue
		}
		var panel views.SunsetPanel
		if panel.Sunset, err = v.app.Releasing.Sunset(v.ctx, v.actor, p.Name, old.Version.Version); err != nil {
			return err
		}
		if panel.Shown, panel.Pages, err = pageOf(v, fmt.Sprint("teams", old.Major), panel.Teams); err != nil {
			return err
		}
		p.Ending = append(p.Ending, panel)
	}
	return nil
}

func promote(v *visit) error {
	// Anything but a number becomes 0, which the use case refuses.
	percent, _ := strconv.Atoi(v.FormValue("percent"))
	version := v.FormValue("version")
	days, err := request.SunsetDays(v.Request())
	if err == nil {
		_, err = v.app.Publishing.Promote(v.ctx, v.actor, v.Param("name"), version, percent, days)
	}
	return v.finish(err, v.skillURL("/releases"), fmt.Sprintf("%s now takes %d%% of its major version's calls.", version, percent))
}

func rollBack(v *visit) error {
	_, err := v.app.Publishing.RollBack(v.ctx, v.actor, v.Param("name"), v.FormValue("version"))
	return v.finish(err, v.skillURL("/releases"), "Rolled back. To undo that, promote the version again.")
}

func startShadow(v *visit) error { return setShadow(v, true, " now runs in shadow.") }

func stopShadow(v *visit) error { return setShadow(v, false, " no longer runs in shadow.") }

func setShadow(v *visit, on bool, done string) error {
	_, err := v.app.Publishing.SetShadow(v.ctx, v.actor, v.Param("name"), v.FormValue("version"), on)
	return v.finish(err, v.skillURL("/releases"), v.FormValue("version")+done)
}

func moveSunset(v *visit) error {
	_, err := v.app.Publishing.MoveSunset(v.ctx, v.actor, v.Param("name"), v.FormValue("version"), v.FormValue("date"))
	return v.finish(err, v.skillURL("/releases"), "The sunset is on "+v.FormValue("date")+".")
}
