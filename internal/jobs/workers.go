package jobs

import (
	"context"

	"skillyard/internal/app"
	"skillyard/internal/app/accounts"
	"skillyard/internal/queue"
)

// workers lists who does each kind of queued job.
func workers(a *app.App) (all []queue.Worker) {
	all = append(all, queue.Handle(a.Exporting.Deliver))
	all = append(all, queue.Handle(a.Notifying.Deliver))
	all = append(all, queue.Handle(a.Importing.Work), queue.Handle(a.Importing.ReadOnSchedule))
	all = append(all, queue.Handle(a.Deferring.Work), queue.Handle(a.Deferring.Deliver))
	if a.SendsMail {
		all = append(all, queue.Handle(a.Operations.SendMail))
		all = append(all, reportMailer(a))
		all = append(all, queue.Handle(func(ctx context.Context, job accounts.PasswordMail) error {
			return a.Accounts.MailPasswordLink(ctx, job, a.Operations.SendMail)
		}))
	}
	return all
}
