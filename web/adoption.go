package web

import (
	"skillyard/internal/authz"
	"skillyard/internal/outside"
	"skillyard/views"
)

func showAdoption(v *visit) error {
	overview, err := v.app.Adoption.Overview(v.ctx, v.actor, "")
	if err != nil {
		return err
	}
	skills, pages, err := pageOf(v, "cursor", overview.Skills)
	if err != nil {
		return err
	}
	return v.page("Adoption", views.Adoption(overview, skills, pages, v.may(authz.ReadAdoption, authz.Org())))
}

func showOutsideTools(v *visit) error {
	ranked, err := v.app.Adoption.Candidates(v.ctx, v.actor, "", v.paging())
	if err != nil {
		return err
	}
	return v.page("Outside tools", views.OutsideTools(ranked.Items, v.pages(ranked.Next), v.origin()))
}

func showOutsideTool(v *visit) (err error) {
	page := views.OutsideToolPage{Team: v.QueryParam("team"), Words: v.QueryParam("q"), Form: v.form, MayPublish: v.maySomewhere(authz.Publish)}
	if page.Comparison, err = v.app.Adoption.Compare(v.ctx, v.actor, page.Team, v.Param("tool")); err != nil {
		return err
	}
	if page.Listed, page.Pages, err = pageOf(v, "cursor", page.Teams); err != nil {
		return err
	}
	for _, use := range page.Teams {
		if v.may(authz.ManageOutsideTools, authz.Team(use.TeamID)) {
			page.Managed = append(page.Managed, use)
		}
	}
	if len(page.Managed) > 0 {
		if page.Suggestions, err = v.app.Adoption.Suggest(v.ctx, v.actor, v.app.Marketplace, page.Team, page.Key, page.Words); err != nil {
			return err
		}
	}
	return v.page(page.Tool.Name+" · Outside tools", views.OutsideTool(page))
}

func (v *visit) outsideToolURL() string {
	return views.OutsideToolURL(outside.Key(v.Param("tool")), "", v.QueryParam("team"))
}

func linkOutsideTool(v *visit) error {
	if err := v.app.Adoption.Link(v.ctx, v.actor, v.QueryParam("team"), v.Param("tool"), v.FormValue("skill")); err != nil {
		return v.refuse(err, showOutsideTool)
	}
	return v.finish(nil, v.outsideToolURL(), "The tool is linked to the skill.")
}

func unlinkOutsideTool(v *visit) error {
	return v.finish(v.app.Adoption.Unlink(v.ctx, v.actor, v.QueryParam("team"), v.Param("tool")), v.outsideToolURL(), "The link is removed.")
}

func forgetOutsideTool(v *visit) error {
	return v.finish(v.app.Adoption.Forget(v.ctx, v.actor, v.QueryParam("team"), v.Param("tool")), views.OutsideToolsURL, "The tool is forgotten.")
}
