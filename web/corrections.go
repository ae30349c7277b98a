package web

import (
	"crypto/rand"

	"skillyard/internal/app/closing"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/query"
	"skillyard/views"
	"skillyard/views/ui"
)

func showCorrections(v *visit) error {
	page, err := v.app.Closing.Corrections(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	return v.page("Corrections", views.Corrections(v.financeTabs(), page.Items, v.pages(page.Next), v.may(authz.Correct, authz.Org())))
}

// why carries the form's key, so that a double click corrects once.
func (v *visit) why() closing.Why {
	return closing.Why{Reason: v.FormValue("reason"), IdempotencyKey: v.FormValue("key")}
}

func showAdjust(v *visit) (err error) {
	if err := v.app.Authorize(v.actor, authz.Correct, authz.Org()); err != nil {
		return err
	}
	page := views.AdjustPage{Key: rand.Text(), Form: v.form}
	if page.Teams, err = v.teamOptions(authz.Correct); err != nil {
		return err
	}
	if page.Periods, err = v.app.Closing.Periods(v.ctx, v.actor); err != nil {
		return err
	}
	return v.page("Adjust costs", views.Adjust(page))
}

func adjust(v *visit) error {
	c, err := v.app.Closing.Adjust(v.ctx, v.actor, v.FormValue("team"), closing.AdjustmentForm{
		Why: v.why(), Direction: v.FormValue("direction"), Amount: v.FormValue("amount"), Month: v.FormValue("month"),
	})
	if fault.Is(err, fault.NotFound) {
		err = fault.Field("team", "Choose a team from the list.")
	}
	if err != nil {
		return v.refuse(err, showAdjust)
	}
	return v.finish(nil, views.CorrectionsURL, "Adjusted the costs of "+c.TeamName+".")
}

func (v *visit) spanForm() closing.SpanForm {
	return closing.SpanForm{Skill: v.QueryParam("skill"), Since: v.QueryParam("since"), Until: v.QueryParam("until")}
}

func showRefund(v *visit) error {
	if err := v.app.Authorize(v.actor, authz.Correct, authz.Org()); err != nil {
		return err
	}
	settings, err := v.app.Billing.Settings(v.ctx)
	if err != nil {
		return err
	}
	page := views.RefundPage{Span: v.spanForm(), Zone: settings.Zone.String(), Key: rand.Text(), Form: v.form}
	show := func(v *visit) error { return v.page("Refund calls", views.Refund(page)) }
	if page.Span.Since == "" && page.Span.Until == "" {
		return show(v)
	}
	preview, err := v.app.Closing.PreviewRefund(v.ctx, v.actor, page.Span)
	if err != nil {
		return v.refuse(err, func(v *visit) error {
			page.SpanForm = v.form
			return show(v)
		})
	}
	page.Preview = &preview
	return show(v)
}

// refundSpan ends where the preview did, so that it refunds no call that began since.
func refundSpan(v *visit) error {
	form := v.spanForm()
	form.Until = v.FormValue("end")
	c, err := v.app.Closing.RefundSpan(v.ctx, v.actor, form, v.why())
	if err != nil {
		return v.refuse(err, showRefund)
	}
	return v.refunded(c, views.CorrectionsURL)
}

func refundCall(v *visit) error {
	c, err := v.app.Closing.RefundCall(v.ctx, v.actor, v.Param("id"), v.why())
	if err != nil {
		return v.refuse(err, showCall)
	}
	return v.refunded(c, "/calls/"+c.CallID.String())
}

func (v *visit) refunded(c query.Correction, to string) error {
	ctx, err := v.viewContext()
	return v.finish(err, to, "Refunded "+ui.Money(ctx, -c.Cost)+" for "+ui.Plural(c.Calls, "call")+".")
}

func (v *visit) callRefundForm() views.CallRefundForm {
	if !v.may(authz.Correct, authz.Org()) {
		return views.CallRefundForm{}
	}
	return views.CallRefundForm{Key: rand.Text(), Form: v.form}
}
