package web

import (
	"cmp"
	"strconv"

	"skillyard/internal/app/teams"
	"skillyard/internal/authz"
	"skillyard/views"
)

func showAgentKeys(v *visit) error { return drawAgentKeys(v, "") }

func drawAgentKeys(v *visit, newKey string) error {
	agent, keys, err := v.app.Teams.Keys(v.ctx, v.actor, v.team.Slug, v.id())
	if err != nil {
		return err
	}
	page := views.AgentKeysPage{Team: v.team, Agent: agent, NewKey: newKey, MayManage: v.mayInTeam(authz.ManageAgents), Now: v.app.Clock.Now(), Form: v.form}
	if page.Keys, page.Pages, err = pageOf(v, "cursor", keys); err != nil {
		return err
	}
	return v.page("Keys · "+agent.Name, views.AgentKeys(page))
}

func rotateKey(v *visit) error {
	rotation := teams.Rotation{OverlapHours: v.span("overlap_hours"), Days: new(v.span("expires_in_days"))}
	_, secret, err := v.app.Teams.RotateKey(v.ctx, v.actor, v.team.Slug, v.id(), rotation)
	if err != nil {
		return v.refuse(err, showAgentKeys)
	}
	return drawAgentKeys(v, secret)
}

func revokeKey(v *visit) error {
	keyID, _ := strconv.ParseInt(v.Param("key"), 10, 64)
	return v.finish(v.app.Teams.RevokeKey(v.ctx, v.actor, v.team.Slug, v.id(), keyID), views.AgentKeysURL(v.team.Slug, v.id()), "That key no longer works.")
}

// span reads a select of days or hours. What is no number becomes -1, which the use case refuses with its range.
func (v *visit) span(field string) int {
	n, err := strconv.Atoi(cmp.Or(v.FormValue(field), "0"))
	if err != nil {
		return -1
	}
	return n
}
