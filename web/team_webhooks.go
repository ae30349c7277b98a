package web

import (
	"strings"

	"skillyard/internal/app/notifying"
	"skillyard/internal/fault"
	"skillyard/internal/notify"
	"skillyard/views"
)

func showWebhooks(v *visit) error { return drawWebhooks(v, "") }

func drawWebhooks(v *visit, newSecret string) error {
	hooks, err := v.app.Notifying.Webhooks(v.ctx, v.actor, v.team.Slug)
	if err != nil {
		return err
	}
	return v.page("Webhooks · "+v.team.Name, views.Webhooks(views.WebhooksPage{Team: v.team, Webhooks: hooks, NewSecret: newSecret, Form: v.form}))
}

func addWebhook(v *visit) error {
	_, secret, err := v.app.Notifying.AddWebhook(v.ctx, v.actor, v.team.Slug, v.webhookSettings())
	if err != nil {
		return v.refuse(err, showWebhooks)
	}
	return drawWebhooks(v, secret)
}

func (v *visit) webhookSettings() notifying.Settings {
	settings := notifying.Settings{
		Name: new(v.FormValue("name")), Format: new(v.FormValue("format")),
		Topics: new(v.Request().PostForm["topics"]), Paused: new(v.FormValue("paused") == "true"),
	}
	if address := strings.TrimSpace(v.FormValue("url")); address != "" {
		settings.URL = &address
	}
	return settings
}

func showWebhook(v *visit) error {
	hook, err := v.app.Notifying.Webhook(v.ctx, v.actor, v.team.Slug, v.id())
	if err != nil {
		return err
	}
	deliveries, err := v.app.Notifying.Deliveries(v.ctx, v.actor, v.team.Slug, hook.ID, v.paging())
	if err != nil {
		return err
	}
	return v.page(hook.Name+" · Webhooks", views.Webhook(views.WebhookPage{
		Team: v.team, Webhook: hook, Deliveries: deliveries.Items, Pages: v.pages(deliveries.Next), Form: v.form,
	}))
}

func changeWebhook(v *visit) error {
	if _, err := v.app.Notifying.ChangeWebhook(v.ctx, v.actor, v.team.Slug, v.id(), v.webhookSettings()); err != nil {
		return v.refuse(err, showWebhook)
	}
	return v.finish(nil, views.WebhookURL(v.team.Slug, v.id()), "The webhook is saved.")
}

func testWebhook(v *visit) error {
	delivery, err := v.app.Notifying.TestWebhook(v.ctx, v.actor, v.team.Slug, v.id())
	if err == nil && delivery.State != notify.Delivered {
		err = fault.New(fault.Conflict, "The test was not delivered: %s.", strings.TrimSuffix(delivery.Result, "."))
	}
	return v.finish(err, views.WebhookURL(v.team.Slug, v.id()), "The test was delivered.")
}

func removeWebhook(v *visit) error {
	return v.finish(v.app.Notifying.RemoveWebhook(v.ctx, v.actor, v.team.Slug, v.id()), v.teamURL("/webhooks"), "The webhook is removed.")
}
