package jobs

import (
	"skillyard/internal/app"
	"skillyard/internal/queue"
)

// workers lists who does each kind of queued job.
func workers(a *app.App) (all []queue.Worker) {
	all = append(all, queue.Handle(a.Exporting.Deliver))
	all = append(all, queue.Handle(a.Notifying.Deliver))
	if a.SendsMail {
		all = append(all, queue.Handle(a.Operations.SendMail))
		all = append(all, reportMailer(a))
	}
	return all
}
