package jobs

import (
	"context"

	"skillyard/internal/app"
	"skillyard/internal/app/reporting"
	"skillyard/internal/queue"
	"skillyard/views"
	"skillyard/views/ui"
)

// reportMailer lays a report out for its reader at the moment of sending.
func reportMailer(a *app.App) queue.Worker {
	return queue.Handle(func(ctx context.Context, job reporting.Delivery) error {
		address, report, err := a.Reporting.CopyFor(ctx, job)
		if err != nil || address == "" {
			return err
		}
		settings, err := a.Billing.Settings(ctx)
		if err != nil {
			return err
		}
		mail, err := views.ReportMail(ui.WithEnv(ctx, ui.Env{Currency: settings.Currency}), report, a.PublicURL)
		if err != nil {
			return err
		}
		mail.ID, mail.To = job.MailID, address
		return a.Operations.SendMail(ctx, mail)
	})
}
