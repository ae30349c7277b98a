package web

import (
	"crypto/rand"
	"strconv"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/schema"
	"skillyard/internal/schema/form"
	"skillyard/internal/snippet"
	"skillyard/views"
)

func showTry(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	m := head.Shown.Manifest
	example := snippet.Input(m)
	if n, _ := strconv.Atoi(v.QueryParam("example")); n >= 1 && n <= len(m.Examples) {
		example = m.Examples[n-1].Input
	}
	return drawTry(v, head, form.Fill(schema.ShapeOf(m.InputSchema), example), nil)
}

func drawTry(v *visit, head views.SkillHead, input *form.Node, result *gateway.Result) error {
	quotes, err := v.app.Invoking.Quotes(v.ctx, v.actor, head.Name, head.Shown.Version)
	if err != nil {
		return err
	}
	return v.page("Try "+head.Name, views.Try(views.TryPage{
		SkillHead: head, Quotes: quotes, TeamInView: v.teamInView().Slug, Input: input, Key: rand.Text(), Result: result, Form: v.form,
	}))
}

// try edits the form, or makes a real call. The form's key keeps a reload from paying twice.
func try(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	edit := v.FormValue("edit")
	v.form.Values = v.Request().PostForm
	input, err := form.Read(schema.ShapeOf(head.Shown.Manifest.InputSchema), v.form.Values)
	if err != nil {
		return v.refuse(err, showTry)
	}
	if edit != "" {
		return drawTry(v, head, input.Edit(edit), nil)
	}
	again := func(v *visit) error { return drawTry(v, head, input, nil) }
	unfit := fault.New(fault.InvalidInput, "Nothing ran, and nothing was charged. Correct the marked fields.")
	value, ok := input.Value()
	if !ok {
		return v.refuse(unfit, again)
	}
	result, err := v.app.Invoking.Invoke(v.ctx, v.actor, v.FormValue("team"), head.Name, gateway.Request{
		Version: v.QueryParam("version"), Input: value, IdempotencyKey: v.FormValue("key"), EndUser: v.FormValue("user_id"), Transport: "portal",
		Purpose: v.FormValue("purpose"), ConsentID: v.FormValue("consent_id"),
	})
	if err == nil && result.Err != nil && !result.Err.FromSkill && (result.Err.Code == fault.InvalidInput || result.Err.Code == fault.InvalidRequest) {
		err = result.Err
	}
	if fault.Is(err, fault.InvalidInput) {
		input.Blame(fault.From(err).Details)
		err = unfit
	}
	if err != nil {
		return v.refuse(err, again)
	}
	return drawTry(v, head, input, result)
}
