package web

import (
	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/views"
)

const (
	homeSkills        = 6
	homeNotifications = 3
)

func showHome(v *visit) (err error) {
	page := views.HomePage{Person: v.actor.Name}
	recent, err := v.app.Marketplace.Search(v.ctx, v.actor, marketplace.Search{Sort: "updated"}, paging.Request{Limit: homeSkills})
	if err != nil {
		return err
	}
	inbox, err := v.app.Accounts.Inbox(v.ctx, v.actor, false, paging.Request{Limit: homeNotifications})
	if err != nil {
		return err
	}
	page.Recent, page.Inbox = recent.Items, inbox.Items
	if page.Incidents, err = v.app.Dashboards.IncidentsToMend(v.ctx, v.actor); err != nil {
		return err
	}
	if page.Needs, err = v.needs(); err != nil {
		return err
	}
	if recent.Total == 0 {
		page.Steps, err = firstSteps(v)
	} else if v.maySomewhere(authz.ReadBilling) {
		err = addMonth(v, &page)
	}
	if err != nil {
		return err
	}
	return v.page("Home", views.Home(page))
}

func addMonth(v *visit, page *views.HomePage) error {
	month, err := v.app.Billing.Overview(v.ctx, v.actor, "")
	page.Month = &month
	return err
}

// firstSteps leads to the first skill. A step has a link only if this person can take it now.
func firstSteps(v *visit) ([]views.Step, error) {
	teams, err := v.app.Teams.List(v.ctx, v.actor, authz.ReadTeam, paging.Request{})
	if err != nil {
		return nil, err
	}
	team := views.Step{Title: "Create a team", Text: "Teams own skills, agents and a budget. An administrator makes them.", Done: len(teams.Items) > 0}
	people := views.Step{Title: "Invite its people", Text: "An owner sends each of them a link."}
	skill := views.Step{Title: "Publish a skill", Text: "Upload a bundle, paste Python code, or describe an HTTP endpoint."}
	if v.may(authz.CreateTeam, authz.Org()) {
		team.URL = "/admin/teams"
	}
	for _, t := range teams.Items {
		people.Done = people.Done || t.Members > 0
		if v.may(authz.ManageMembers, authz.Team(t.ID)) {
			people.URL = views.TeamURL(t.Slug) + "/members"
		}
		if v.may(authz.Publish, authz.Team(t.ID)) {
			skill.URL = "/publish"
		}
	}
	return []views.Step{team, people, skill}, nil
}
