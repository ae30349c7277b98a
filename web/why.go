package web

import (
	"skillyard/internal/app/access"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/views"
)

func showWhy(v *visit) error {
	q := access.Question{
		Who: v.QueryParam("who"), Team: v.QueryParam("team"), Action: authz.Action(v.QueryParam("action")), Skill: v.QueryParam("skill"), Version: v.QueryParam("version"),
	}
	page := views.WhyPage{InRoles: v.may(authz.ReadRoles, authz.Org()), OwnAgents: v.maySomewhere(authz.ManageAgents)}
	draw := func(v *visit) error {
		page.Form = v.form
		page.Form.Values = v.QueryParams()
		return v.page("Why?", views.Why(page))
	}
	if q.Action == "" && q.Skill == "" && !v.QueryParams().Has("action") {
		return draw(v)
	}
	answer, err := v.app.Access.Why(v.ctx, v.actor, q)
	if err != nil {
		return v.refuse(err, draw)
	}
	page.Answer = &answer
	return draw(v)
}

// whyLink leads to the explanation of a refusal. It is empty unless a missing permission caused that.
func (v *visit) whyLink(refusal *fault.Error) string {
	if !v.signedIn() {
		return ""
	}
	q, err := v.app.Access.QuestionBehind(v.ctx, refusal)
	if err != nil || q.Action == "" {
		return ""
	}
	return views.AskWhyURL(q)
}
