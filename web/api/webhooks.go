package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/notifying"
	"skillyard/internal/authz"
	"skillyard/internal/notify"
)

// Webhook is a receiver of a team's messages.
type Webhook struct {
	ID           string           `json:"id"`
	Name         string           `json:"name"`
	Host         string           `json:"host" doc:"The rest of the address is sealed, and never shown."`
	Format       notify.Format    `json:"format" enum:"json,slack"`
	Topics       []notify.Topic   `json:"topics"`
	Paused       bool             `json:"paused"`
	Secret       string           `json:"secret,omitempty" doc:"What messages are signed with. Shown once."`
	CreatedBy    string           `json:"created_by"`
	CreatedAt    time.Time        `json:"created_at"`
	LastDelivery *WebhookDelivery `json:"last_delivery,omitempty" doc:"Only in the list."`
}

// WebhookSettings are a webhook's settings. A new one needs a name and a url.
type WebhookSettings struct {
	Name   *string   `json:"name,omitempty"`
	URL    *string   `json:"url,omitempty"`
	Format *string   `json:"format,omitempty" doc:"json, the default, or slack."`
	Topics *[]string `json:"topics,omitempty" doc:"Of alerts, the default, skills, subscriptions, billing and other."`
	Paused *bool     `json:"paused,omitempty"`
}

// WebhookDelivery is one message on its way to a webhook.
type WebhookDelivery struct {
	ID        string               `json:"id" doc:"Its webhook-id header."`
	Type      string               `json:"type"`
	Title     string               `json:"title"`
	State     notify.DeliveryState `json:"state" enum:"waiting,delivered,failed"`
	Attempts  int                  `json:"attempts"`
	Result    string               `json:"result" doc:"How the last try went."`
	CreatedAt time.Time            `json:"created_at"`
	TriedAt   *time.Time           `json:"tried_at,omitempty"`
}

func (a *API) mountWebhooks() {
	const tag, path = "Webhooks", "/teams/{team}/webhooks"
	route(a, op{"create-webhook", http.MethodPost, path, http.StatusCreated, tag, "Add a webhook"}, a.createWebhook)
	route(a, op{"list-webhooks", http.MethodGet, path, 0, tag, "List a team's webhooks"}, a.listWebhooks)
	route(a, op{"change-webhook", http.MethodPatch, path + "/{id}", 0, tag, "Change or pause a webhook"}, a.changeWebhook)
	action(a, op{"delete-webhook", http.MethodDelete, path + "/{id}", 0, tag, "Remove a webhook"}, a.deleteWebhook)
	route(a, op{"test-webhook", http.MethodPost, path + "/{id}/test", 0, tag, "Send a test message now"}, a.testWebhook)
	route(a, op{"list-webhook-deliveries", http.MethodGet, path + "/{id}/deliveries", 0, tag, "List a webhook's deliveries"}, a.listDeliveries)
}

type createWebhookInput struct {
	TeamPath
	Body WebhookSettings
}

func (a *API) createWebhook(ctx context.Context, actor authz.Actor, in *createWebhookInput) (Webhook, error) {
	hook, secret, err := a.app.Notifying.AddWebhook(ctx, actor, in.Team, notifying.Settings(in.Body))
	out := webhookOf(notifying.Webhook{Webhook: hook})
	out.Secret = secret
	return out, err
}

func (a *API) listWebhooks(ctx context.Context, actor authz.Actor, in *TeamPath) (List[Webhook], error) {
	hooks, err := a.app.Notifying.Webhooks(ctx, actor, in.Team)
	return List[Webhook]{Items: each(hooks, webhookOf)}, err
}

type changeWebhookInput struct {
	TeamPath
	IDPath
	Body WebhookSettings
}

func (a *API) changeWebhook(ctx context.Context, actor authz.Actor, in *changeWebhookInput) (Webhook, error) {
	hook, err := a.app.Notifying.ChangeWebhook(ctx, actor, in.Team, in.number(), notifying.Settings(in.Body))
	return webhookOf(notifying.Webhook{Webhook: hook}), err
}

func (a *API) deleteWebhook(ctx context.Context, actor authz.Actor, in *teamItem) error {
	return a.app.Notifying.RemoveWebhook(ctx, actor, in.Team, in.number())
}

func (a *API) testWebhook(ctx context.Context, actor authz.Actor, in *teamItem) (WebhookDelivery, error) {
	delivery, err := a.app.Notifying.TestWebhook(ctx, actor, in.Team, in.number())
	return webhookDeliveryOf(delivery), err
}

type listDeliveriesInput struct {
	TeamPath
	IDPath
	Paged
}

func (a *API) listDeliveries(ctx context.Context, actor authz.Actor, in *listDeliveriesInput) (List[WebhookDelivery], error) {
	page, err := a.app.Notifying.Deliveries(ctx, actor, in.Team, in.number(), in.page())
	return listOf(page, webhookDeliveryOf), err
}

func webhookOf(h notifying.Webhook) Webhook {
	out := Webhook{ID: id(h.ID), Name: h.Name, Host: h.Host, Format: h.Format, Topics: h.Topics, Paused: h.Paused, CreatedBy: h.CreatedBy, CreatedAt: h.CreatedAt}
	if h.Last != nil {
		out.LastDelivery = new(webhookDeliveryOf(*h.Last))
	}
	return out
}

func webhookDeliveryOf(d notify.Delivery) WebhookDelivery {
	return WebhookDelivery{ID: d.MessageID, Type: d.Kind, Title: d.Title, State: d.State, Attempts: d.Attempts, Result: d.Result, CreatedAt: d.CreatedAt, TriedAt: d.TriedAt}
}
