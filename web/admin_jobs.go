package web

import (
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/views"
)

func showJobs(v *visit) (err error) {
	page := views.JobsPage{Now: v.app.Clock.Now(), MayRetry: v.may(authz.RetryJobs, authz.Org()), SendsMail: v.app.SendsMail}
	if page.Jobs, err = v.app.Operations.Jobs(v.ctx, v.actor); err != nil {
		return err
	}
	if page.Depths, err = v.app.Operations.QueueDepths(v.ctx, v.actor); err != nil {
		return err
	}
	failures, err := v.app.Operations.QueueFailures(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	page.Failures, page.Pages = failures.Items, v.pages(failures.Next)
	return v.page("Jobs", views.Jobs(page))
}

func retryQueuedJob(v *visit) error {
	err := v.app.Operations.Retry(v.ctx, v.actor, v.id())
	if fault.Is(err, fault.NotFound) {
		return v.finish(nil, "/admin/jobs", "That work is no longer failing.")
	}
	return v.finish(err, "/admin/jobs", "It is being tried again.")
}
