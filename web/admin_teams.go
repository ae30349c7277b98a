package web

import (
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/views"
	"skillyard/views/ui"
)

func showTeams(v *visit) error {
	teams, err := v.app.Teams.List(v.ctx, v.actor, authz.ReadTeam, v.paging().Or("name"))
	if err != nil {
		return err
	}
	return v.page("Teams", views.Teams(views.TeamsPage{
		Teams: teams.Items, Pages: v.pages(teams.Next), MayCreate: v.may(authz.CreateTeam, authz.Org()), Form: v.form,
		MayArchive: v.may(authz.ArchiveTeam, authz.Org()),
	}))
}

func createTeam(v *visit) error {
	team, err := v.app.Teams.Create(v.ctx, v.actor, v.FormValue("slug"), v.FormValue("name"))
	if err != nil {
		return v.refuse(err, showTeams)
	}
	if v.FormValue("join") != "" {
		_, err = v.app.Teams.SetMember(v.ctx, v.actor, team.Slug, v.actor.Email, authz.Owner)
	}
	return v.finish(err, views.TeamURL(team.Slug)+"/members", team.Name+" is ready. Invite its people next.")
}

// endedByArchive is what no select offers an archived team for.
var endedByArchive = []authz.Action{authz.Publish, authz.Call, authz.ManageSubscriptions, authz.ManageAgents}

// teamOptions lists, for a select, the teams in which the action is allowed.
func (v *visit) teamOptions(action authz.Action) (options []ui.Option, err error) {
	for page := (paging.Request{Limit: paging.MaxLimit, Order: "name"}); ; {
		teams, err := v.app.Teams.List(v.ctx, v.actor, action, page)
		for _, team := range teams.Items {
			if team.ArchivedAt == nil || !slices.Contains(endedByArchive, action) {
				options = append(options, ui.Option{Value: team.Slug, Label: team.Name})
			}
		}
		if page.Cursor = teams.Next; err != nil || page.Cursor == "" {
			return options, err
		}
	}
}
