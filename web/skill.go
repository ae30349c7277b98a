package web

import (
	"encoding/json"
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/schema"
	"skillyard/views"
	"skillyard/views/ui"
)

// openSkill reads the skill in the path, at the version in the query, for any of its tabs.
func (v *visit) openSkill() (views.SkillHead, error) {
	skill, err := v.app.Marketplace.Skill(v.ctx, v.actor, v.Param("name"), v.QueryParam("version"))
	team := authz.Team(skill.Team.ID)
	return views.SkillHead{
		Skill: skill, Now: v.app.Clock.Now(), MayReadSubscribers: v.may(authz.ReadTeam, team), MayReadSource: v.may(authz.ReadSource, team),
		MayPublish: v.may(authz.Publish, team), MayRelease: v.may(authz.Release, team),
		MayAccept: skill.OfferedTo.ID != 0 && v.may(authz.Publish, authz.Team(skill.OfferedTo.ID)),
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
	m, version := head.Shown.Manifest, v.QueryParam("version")
	if head.Shown == head.Draft {
		version = head.Draft.Version
	}
	if !head.Public() || head.Shown == head.Draft || head.Shown.Retired(head.Now) {
		teams = nil
	}
	_, own := v.actor.SeatIn(head.Team.ID)
	return v.page(head.Name, views.Skill(views.SkillPage{
		SkillHead: head, Input: schema.Parameters(m.InputSchema), Output: schema.Parameters(m.OutputSchema),
		Snippet: v.snippet(m, version), Own: own, TeamInView: v.teamInView().Slug, Form: v.form,
		MayMakeAgent: func(teamID int64) bool { return v.may(authz.ManageAgents, authz.Team(teamID)) },
		Candidates: slices.DeleteFunc(teams, func(team ui.Option) bool {
			return team.Value == head.Team.Slug ||
				slices.ContainsFunc(head.Subscriptions, func(s query.Subscription) bool { return s.Team == team.Value })
		}),
	}))
}

func (v *visit) snippet(m *manifest.Manifest, version string) views.Snippet {
	snippet := views.Snippet{Origin: v.origin(), Skill: m.Name, Version: version, Input: sampleInput(m)}
	if m.Security.RequiresAuth {
		snippet.EndUser = v.actor.Email
	}
	return snippet
}

func sampleInput(m *manifest.Manifest) json.RawMessage {
	if len(m.Examples) > 0 {
		return m.Examples[0].Input
	}
	return schema.Sample(m.InputSchema)
}
