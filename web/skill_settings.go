package web

import (
	"slices"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/views"
	"skillyard/views/ui"
)

func showSkillSettings(v *visit) error {
	access, err := v.app.Marketplace.Access(v.ctx, v.actor, v.Param("name"))
	if err != nil {
		return err
	}
	return drawSkillSettings(v, access, "")
}

func drawSkillSettings(v *visit, access marketplace.Access, effects string) error {
	head, subscribers, err := v.openOwnSkill()
	if err != nil {
		return err
	}
	members, err := everyPage(func(page paging.Request) (paging.Page[query.Member], error) {
		return v.app.Teams.Members(v.ctx, v.actor, head.Team.Slug, page)
	})
	if err != nil {
		return err
	}
	teams, err := v.teamOptions(authz.ReadCatalog)
	if err != nil {
		return err
	}
	page := views.SkillSettingsPage{SkillHead: head, Audience: subscribers, Access: access, Effects: effects, Form: v.form}
	if page.Impact, err = v.app.Marketplace.Impact(v.ctx, v.actor, head.Name, ""); err != nil {
		return err
	}
	if page.Tuning, err = v.skillTuning(); err != nil {
		return err
	}
	page.Teams = slices.DeleteFunc(teams, func(team ui.Option) bool { return team.Value == head.Team.Slug })
	for _, member := range members {
		page.People = append(page.People, ui.Option{Value: member.Email, Label: member.Name + " · " + member.Email})
	}
	return v.page("Settings · "+head.Name, views.SkillSettings(page))
}

func handOver(v *visit) error {
	team := v.FormValue("team")
	listing, err := v.app.Publishing.HandOver(v.ctx, v.actor, v.Param("name"), team, v.FormValue("owner"))
	if err != nil {
		return v.refuse(err, showSkillSettings)
	}
	done := listing.Name + " is handed over."
	if listing.OfferedTeamID != nil {
		done = "The offer is sent."
	}
	return v.finish(nil, v.skillURL("/settings"), done)
}

func acceptOffer(v *visit) error {
	_, err := v.app.Publishing.AcceptHandOver(v.ctx, v.actor, v.Param("name"))
	return v.finish(err, v.skillURL(""), "The skill is yours now.")
}

func closeOffer(v *visit) error {
	return v.finish(v.app.Publishing.CloseOffer(v.ctx, v.actor, v.Param("name")), v.skillURL(""), "The offer is closed.")
}
