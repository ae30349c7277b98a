package web

import (
	"cmp"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/views"
	"skillyard/views/ui"
)

func showConnect(v *visit) error {
	page, err := v.connectPage()
	if err != nil {
		return err
	}
	return v.page("Connect "+page.Name, views.Connect(page))
}

// connect makes the key last, so that nothing can fail between making it and showing it.
func connect(v *visit) error {
	page, err := v.connectPage()
	if err != nil {
		return err
	}
	if page.Obstacle != "" {
		return v.refuse(fault.New(fault.Conflict, "%s", page.Obstacle), showConnect)
	}
	agent, key, err := v.app.Teams.CreateAgent(v.ctx, v.actor, page.Caller.Slug, v.FormValue("name"), 0)
	if err != nil {
		return v.refuse(err, showConnect)
	}
	page.KeyName, page.Call.Key = agent.Name, key
	return v.page("Connect "+page.Name, views.Connect(page))
}

func (v *visit) connectPage() (page views.ConnectPage, err error) {
	if page.SkillHead, err = v.openSkill(); err != nil {
		return page, err
	}
	page.Form, page.Call.Version = v.form, v.pinnedVersion(page.SkillHead)
	slug := cmp.Or(v.QueryParam("team"), v.likelyCaller(page.SkillHead))
	for _, seat := range v.actor.Teams {
		if seat.Slug != slug {
			page.Others = append(page.Others, ui.Option{Value: seat.Slug, Label: seat.Name})
		}
	}
	if slug == "" {
		page.Obstacle = "Agents belong to teams, and you are in none. Ask a team's owner to invite you."
		return page, nil
	}
	team, target, err := v.app.Invoking.PreviewForAgents(v.ctx, v.actor, slug, page.Name, page.Call.Version)
	if err != nil {
		// In a team of one's own, a custom role that may not call is just another obstacle.
		seated := len(page.Others) < len(v.actor.Teams)
		if team.ID == 0 && !seated || fault.From(err).Code == fault.Internal {
			return page, err
		}
		page.Obstacle = fault.From(err).Message
		return page, nil
	}
	page.Caller, page.MayMakeKey = team, v.may(authz.ManageAgents, authz.Team(team.ID))
	page.Call = v.exampleCall(target.Manifest, page.Call.Version)
	balance, err := v.app.Billing.Balance(v.ctx, v.actor, slug)
	page.Available, page.Needed = balance.Available, target.Price.Ceiling()
	return page, err
}

// likelyCaller is the reader's team that can call the skill, preferring the one in view.
func (v *visit) likelyCaller(head views.SkillHead) string {
	inView := v.teamInView().Slug
	caller := inView
	if caller == "" && v.may(authz.Call, authz.Team(head.TeamID)) {
		return head.Team.Slug
	}
	for _, seat := range v.actor.Teams {
		if _, _, err := v.app.Invoking.PreviewForAgents(v.ctx, v.actor, seat.Slug, head.Name, v.pinnedVersion(head)); err == nil {
			if caller = seat.Slug; caller == inView {
				break
			}
		}
	}
	return caller
}
