package web

import (
	"skillyard/internal/app/dashboards"
	"skillyard/internal/authz"
	"skillyard/internal/health"
	"skillyard/views"
)

// rankedPerPage is short, since what matters comes first and each line has charts to read.
const rankedPerPage = 25

func showHealth(v *visit) error { return drawRanking(v, false) }

func showDependencies(v *visit) error { return drawRanking(v, true) }

func drawRanking(v *visit, dependencies bool) (err error) {
	p := views.HealthPage{Selection: dashboards.Selection{Dependencies: dependencies, Team: v.QueryParam("team"), Window: v.QueryParam("window")}}
	page := v.paging()
	page.Limit = rankedPerPage
	if p.Ranking, err = v.app.Dashboards.Rank(v.ctx, v.actor, p.Selection, page); err != nil {
		return err
	}
	if p.Incidents, err = v.app.Dashboards.Incidents(v.ctx, v.actor, p.Ranking); err != nil {
		return err
	}
	if p.Teams, err = v.teamOptions(authz.ReadCalls); err != nil {
		return err
	}
	p.Pages = v.pages(p.Next)
	return v.page("Health", views.Health(p))
}

func showSkillHealth(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	p := views.SkillHealthPage{SkillHead: head, Only: v.QueryParam("version"), Grade: v.app.Monitoring.Pulses(v.ctx).Of(head.ID).Grade}
	if p.Board, err = v.app.Dashboards.Skill(v.ctx, v.actor, head.Name, p.Only, v.QueryParam("window")); err != nil {
		return err
	}
	if p.Board.Incident != nil && p.Board.Incident.ProbeFails {
		p.Grade = health.Failing
	}
	if p.Alerts, err = v.openAlerts(head); err != nil {
		return err
	}
	if p.Failures, err = v.app.Dashboards.Failures(v.ctx, v.actor, p.Board); err != nil {
		return err
	}
	if p.Availability, err = v.app.Probing.Availability(v.ctx, v.actor, head.Name); err != nil {
		return err
	}
	return v.page("Health · "+head.Name, views.SkillDashboard(p))
}
