package web

import (
	"context"

	"skillyard/internal/app/workflows"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/internal/workflow"
	"skillyard/views"
)

// homeRuns is how many waiting runs, and how many paused ones, the home page lists.
const homeRuns = 5

func mountRuns(_, private door) {
	private.page(views.RunsURL, showRuns)
	private.form(views.RunsURL+"/:id", showRun, answerRun)
	private.action(views.RunsURL+"/:id/cancel", cancelRun)
}

func showRuns(v *visit) error {
	filter := workflows.Filter{State: workflow.State(v.QueryParam("state")), Skill: v.QueryParam("skill"), Asking: v.QueryParam("for") == "me"}
	runs, err := v.app.Workflows.List(v.ctx, v.actor, filter, v.paging())
	if err != nil {
		return err
	}
	return v.page("Runs", views.Runs(runs.Items, filter, v.pages(runs.Next)))
}

func showRun(v *visit) error {
	run, err := v.app.Workflows.Get(v.ctx, v.actor, v.Param("id"))
	if err != nil {
		return err
	}
	return v.page("Run of "+run.Skill, views.Run(run, v.form))
}

func answerRun(v *visit) (err error) {
	id, runs := v.Param("id"), v.app.Workflows
	decision := workflows.Decision{Step: v.FormValue("step"), Reason: v.FormValue("reason")}
	done := "The run goes on."
	switch answer := v.FormValue("answer"); answer {
	case "approve":
		err, done = runs.Approve(v.ctx, v.actor, id, decision), "Approved. "+done
	case "reject":
		err, done = runs.Reject(v.ctx, v.actor, id, decision), "Rejected. The run ends here."
	case "again", "skip":
		err = runs.Resume(v.ctx, v.actor, id, decision, answer == "skip")
	default:
		err = fault.Field("answer", "Press one of the form's buttons.")
	}
	if fault.Is(err, fault.InvalidRequest) {
		return v.refuse(err, showRun)
	}
	return v.finish(err, views.RunsURL+"/"+id, done)
}

func cancelRun(v *visit) error {
	id := v.Param("id")
	return v.finish(v.app.Workflows.Cancel(v.ctx, v.actor, id), views.RunsURL+"/"+id, "The run is cancelled.")
}

func runNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	runs, err := v.app.Workflows.Needing(ctx, v.actor, paging.Request{Limit: homeRuns})
	return needsOf(runs, views.RunNeed), err
}
