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
	return views.SkillHead{Skill: skill, MayReadSubscribers: v.may(authz.ReadTeam, authz.Team(skill.Team.ID))}, err
}

func showSkill(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	teams, err := v.teamOptions(authz.ManageSubscriptions)
	if err != nil {
		return err
	}
	m := head.Shown.Manifest
	_, own := v.actor.SeatIn(head.Team.ID)
	return v.page(head.Name, views.Skill(views.SkillPage{
		SkillHead: head, Input: schema.Parameters(m.InputSchema), Output: schema.Parameters(m.OutputSchema),
		Snippet: v.snippet(m, v.QueryParam("version")), Own: own, TeamInView: v.teamInView().Slug, Form: v.form,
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
