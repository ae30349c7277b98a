package web

import (
	"cmp"
	"strconv"
	"strings"

	"skillyard/internal/app/privacy"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/query"
	"skillyard/views"
	"skillyard/views/ui"
)

func showPrivacy(v *visit) error { return drawPrivacy(v, nil) }

// drawPrivacy draws the organisation's page, or a team's, which only erases.
func drawPrivacy(v *visit, marked *query.Call) (err error) {
	page := views.PrivacyPage{Team: v.team, Marked: marked, Form: v.form, Posted: v.Request().URL.Path, MayErase: true}
	if v.team.ID != 0 {
		err = v.app.Authorize(v.actor, authz.ErasePayloads, authz.Team(v.team.ID))
	} else {
		page.MayManage, page.MayErase, page.MayAudit = v.may(authz.ManagePrivacy, authz.Org()), v.may(authz.ErasePayloads, authz.Org()), v.may(authz.ReadAudit, authz.Org())
		if !page.MayManage && !page.MayErase {
			err = v.app.Authorize(v.actor, authz.ReadAudit, authz.Org())
		}
	}
	if err != nil {
		return err
	}
	if page.Retention, err = v.app.Privacy.Retention(v.ctx, v.actor); err != nil {
		return err
	}
	return v.page("Privacy", views.Privacy(page))
}

func setRetention(v *visit) (err error) {
	var r privacy.Retention
	for _, field := range []struct {
		name string
		into *int
	}{{"public_days", &r.Public}, {"internal_days", &r.Internal}, {"confidential_days", &r.Confidential}} {
		if *field.into, err = strconv.Atoi(strings.TrimSpace(v.FormValue(field.name))); err != nil {
			return v.refuse(fault.Field(field.name, "Type a whole number of days."), showPrivacy)
		}
	}
	months, err := strconv.Atoi(cmp.Or(strings.TrimSpace(v.FormValue("record_months")), "0"))
	if err != nil {
		return v.refuse(fault.Field("record_months", "Type a whole number of months, or nothing."), showPrivacy)
	}
	r.RecordMonths = &months
	if err := v.app.Privacy.SetRetention(v.ctx, v.actor, r); err != nil {
		return v.refuse(err, showPrivacy)
	}
	return v.finish(nil, views.PrivacyURL, "The retention is saved.")
}

func erase(v *visit) error {
	calls, err := v.app.Privacy.Erase(v.ctx, v.actor, v.team.Slug, v.FormValue("user_id"))
	if err != nil {
		return v.refuse(err, showPrivacy)
	}
	back, done := views.PrivacyURL, "Erased the payloads of "+ui.Plural(int(calls), "call")+"."
	if v.team.ID != 0 {
		back = v.teamURL("/privacy")
	}
	if calls == 0 {
		done = "No call had payloads to erase for that id. It must be spelled as the calls sent it."
	}
	return v.finish(nil, back, done)
}

func traceMark(v *visit) error {
	call, err := v.app.Privacy.TraceMark(v.ctx, v.actor, v.FormValue("mark"))
	if err != nil {
		return v.refuse(err, showPrivacy)
	}
	v.form.Values = v.Request().PostForm
	return drawPrivacy(v, &call)
}

func downloadPrivacyLog(v *visit) error {
	if err := v.download(v.app.Privacy.Log(v.ctx, v.actor, v.FormValue("from"), v.FormValue("to"))); err != nil {
		return v.refuse(err, showPrivacy)
	}
	return nil
}
