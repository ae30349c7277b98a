package web

import (
	"errors"

	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/manifest"
	"skillyard/views"
)

func showPublish(v *visit) error { return drawPublish(v, views.PublishPage{}) }

func drawPublish(v *visit, page views.PublishPage) (err error) {
	if page.Teams, err = v.teamOptions(authz.Publish); err != nil {
		return err
	}
	settings, err := v.app.Publishing.Settings(v.ctx, v.actor)
	if err != nil {
		return err
	}
	page.By, page.TeamInView, page.RequireReview, page.Form = v.QueryParam("by"), v.teamInView().Slug, settings.RequireReview, v.form
	page.Rows = parameterRows(v)
	return v.page("Publish", views.Publish(page))
}

// publish only checks, unless the button that was pressed says to store.
func publish(v *visit) error {
	var page views.PublishPage
	v.form.Values = v.Request().PostForm
	pressed := v.FormValue("do")
	if pressed == views.AddRow {
		return drawPublish(v, page)
	}
	refuse := func(err error) error {
		page.Refusal, _ = errors.AsType[manifest.Findings](err)
		return v.refuse(err, func(v *visit) error { return drawPublish(v, page) })
	}
	upload, err := readUpload(v, &page)
	if err != nil {
		return refuse(err)
	}
	if pressed == views.PublishNow || pressed == views.SaveDraft {
		upload.Draft = pressed == views.SaveDraft
		upload.Promote = !upload.Draft && v.FormValue("promote") != ""
		upload.Hotfix = !upload.Draft && v.FormValue("hotfix") != ""
		upload.Shadow = !upload.Draft && v.FormValue("shadow") != ""
		published, err := v.app.Publishing.Publish(v.ctx, v.actor, v.FormValue("team"), upload)
		if err != nil {
			return refuse(err)
		}
		return v.page("Published", views.Published(published))
	}
	report, err := v.app.Publishing.Check(v.ctx, v.actor, v.FormValue("team"), upload)
	if err != nil {
		return refuse(err)
	}
	page.Report = &report
	if page.Spec != "" {
		markField(v, report.Findings())
	}
	return drawPublish(v, page)
}

// readUpload also notes in the page what its next form needs.
func readUpload(v *visit, page *views.PublishPage) (upload publishing.Upload, err error) {
	upload.Online = v.FormValue("online") != ""
	switch v.QueryParam("by") {
	case views.ByForm:
		upload.Spec, err = typedHTTPSkill(v).Spec()
		page.Spec = string(upload.Spec)
	case views.ByPaste:
		upload.Spec, upload.Code, upload.Requirements = pasted(v, "spec"), pasted(v, "code"), pasted(v, "requirements")
	default:
		upload.Bundle, page.Bundle, err = sentBundle(v)
	}
	return upload, err
}
