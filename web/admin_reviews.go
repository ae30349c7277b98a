package web

import (
	"skillyard/internal/authz"
	"skillyard/views"
)

func showReviews(v *visit) error {
	queue, err := v.app.Publishing.ReviewQueue(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	settings, err := v.app.Publishing.Settings(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.page("Review queue", views.Reviews(views.ReviewsPage{
		Queue: queue.Items, Pages: v.pages(queue.Next), Required: settings.RequireReview,
		MayChangeSettings: v.may(authz.ManageSettings, authz.Org()), Form: v.form,
	}))
}

func curate(v *visit) error {
	approve := v.FormValue("verdict") == "approve"
	listing, err := v.app.Publishing.Curate(v.ctx, v.actor, v.FormValue("skill"), v.FormValue("version"), approve, v.FormValue("note"))
	if err != nil {
		return v.refuse(err, showReviews)
	}
	return v.finish(nil, views.ReviewsURL, listing.Name+" is "+string(listing.Curation)+", and its team has been told.")
}

func showWaivers(v *visit) error {
	waivers, err := v.app.Publishing.Waivers(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	teams, err := v.teamOptions(authz.Curate)
	if err != nil {
		return err
	}
	return v.page("Waivers", views.Waivers(waivers.Items, v.pages(waivers.Next), teams, v.form))
}

func waive(v *visit) error {
	waiver, err := v.app.Publishing.Waive(v.ctx, v.actor, v.FormValue("team"), v.FormValue("skill"), v.FormValue("reason"))
	if err != nil {
		return v.refuse(err, showWaivers)
	}
	return v.finish(nil, views.WaiversURL, waiver.Skill+" may now run commands, and its team has been told.")
}

func withdrawWaiver(v *visit) error {
	return v.finish(v.app.Publishing.WithdrawWaiver(v.ctx, v.actor, v.id()), views.WaiversURL, "The waiver is withdrawn.")
}
