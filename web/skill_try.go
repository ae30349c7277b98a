package web

import (
	"crypto/rand"
	"encoding/json"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/views"
)

func showTry(v *visit) error { return drawTry(v, nil) }

func drawTry(v *visit, result *gateway.Result) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	quotes, err := v.app.Invoking.Quotes(v.ctx, v.actor, head.Name, head.Shown.Version)
	if err != nil {
		return err
	}
	return v.page("Try "+head.Name, views.Try(views.TryPage{
		SkillHead: head, Quotes: quotes, TeamInView: v.teamInView().Slug, Sample: sampleInput(head.Shown.Manifest),
		Key: rand.Text(), Result: result, Form: v.form,
	}))
}

// try makes a real call. The form's key keeps a reload from paying twice.
func try(v *visit) error {
	var input json.RawMessage
	if err := json.Unmarshal([]byte(v.FormValue("input")), &input); err != nil {
		return v.refuse(fault.Field("input", "This is not JSON: %v.", err), showTry)
	}
	result, err := v.app.Invoking.Invoke(v.ctx, v.actor, v.FormValue("team"), v.Param("name"), gateway.Request{
		Version: v.QueryParam("version"), Input: input, IdempotencyKey: v.FormValue("key"), EndUser: v.FormValue("user_id"), Transport: "portal",
	})
	if err != nil {
		return v.refuse(err, showTry)
	}
	v.form.Values = v.Request().PostForm
	return drawTry(v, result)
}
