package web

import (
	"net/http"
	"slices"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/schema"
	"skillyard/internal/snippet"
	"skillyard/views"
	"skillyard/views/ui"
	"skillyard/web/api"
)

// openSkill reads the skill in the path, at the version in the query, for any of its tabs.
func (v *visit) openSkill() (views.SkillHead, error) {
	skill, err := v.app.Marketplace.Skill(v.ctx, v.actor, v.Param("name"), v.QueryParam("version"))
	team := authz.Team(skill.Team.ID)
	return views.SkillHead{
		Skill: skill, Now: v.app.Clock.Now(), MayReadSubscribers: v.may(authz.ReadTeam, team), MayReadSource: v.may(authz.ReadSource, team),
		MayPublish: v.may(authz.Publish, team), MayRelease: v.may(authz.Release, team),
		MayReadAlerts: v.may(authz.ReadAlerts, team),
		MayAccept:     skill.OfferedTo.ID != 0 && v.may(authz.Publish, authz.Team(skill.OfferedTo.ID)),
	}, err
}

func (v *visit) skillURL(tab string) string { return views.SkillURL(v.Param("name")) + tab }

func showSkill(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	teams, err := v.teamOptions(authz.ManageSubscriptions)
	if err != nil {
		return err
	}
	if head.LeftBy, err = v.app.Accounts.LeftBy(v.ctx, v.actor, head.Listing); err != nil {
		return err
	}
	related, err := v.app.Marketplace.Related(v.ctx, v.actor, head.Skill)
	if err != nil {
		return err
	}
	var graph marketplace.Graph
	if len(related.Uses)+len(related.UsedBy) > 0 {
		if graph, err = v.app.Marketplace.Graph(v.ctx, v.actor, head.Skill); err != nil {
			return err
		}
	}
	health, err := v.skillHealth(head)
	if err != nil {
		return err
	}
	m := head.Shown.Manifest
	if !head.Public() || head.Shown == head.Draft || head.Shown.Retired(head.Now) {
		teams = nil
	}
	_, own := v.actor.SeatIn(head.Team.ID)
	return v.page(head.Name, views.Skill(views.SkillPage{
		SkillHead: head, Input: schema.Parameters(m.InputSchema), Output: schema.Parameters(m.OutputSchema),
		Call: v.exampleCall(m, v.pinnedVersion(head)), Related: related, Graph: graph, Health: health,
		Own: own, TeamInView: v.teamInView().Slug, Form: v.form,
		MayMakeAgent: func(teamID int64) bool { return v.may(authz.ManageAgents, authz.Team(teamID)) },
		Candidates: slices.DeleteFunc(teams, func(team ui.Option) bool {
			return team.Value == head.Team.Slug ||
				slices.ContainsFunc(head.Subscriptions, func(s query.Subscription) bool { return s.Team == team.Value })
		}),
	}))
}

func (v *visit) exampleCall(m *manifest.Manifest, version string) snippet.Call {
	call := snippet.Call{Origin: v.origin(), Skill: m, Version: version}
	if m.Security.RequiresAuth {
		call.EndUser = v.actor.Email
	}
	return call
}

// pinnedVersion is the version that a call must name to get the one on the page.
func (v *visit) pinnedVersion(head views.SkillHead) string {
	if head.Shown == head.Draft || v.QueryParam("version") != "" {
		return head.Shown.Version
	}
	return ""
}

func showSkillDocument(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	document, err := api.SkillDocument(head.Skill, v.origin())
	if err != nil {
		return err
	}
	return v.JSONPretty(http.StatusOK, document, "  ")
}
