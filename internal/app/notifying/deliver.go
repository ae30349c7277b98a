package notifying

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/queue"
	"skillyard/internal/webhook"
)

// event is the body of a plain JSON webhook. Receivers rely on its names.
type event struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      eventData `json:"data"`
}

type eventData struct {
	Team  string       `json:"team"`
	Topic notify.Topic `json:"topic"`
	Title string       `json:"title"`
	URL   string       `json:"url"`
}

// Deliver is the worker for queued deliveries.
func (s *Service) Deliver(ctx context.Context, job notify.Post) error {
	var delivery notify.Delivery
	var hook notify.Webhook
	tx := s.DB.Read(ctx)
	err := tx.Take(&delivery, "id = ?", job.DeliveryID).Error
	if err == nil {
		err = tx.Take(&hook, "id = ?", delivery.WebhookID).Error
	}
	if db.IsMissing(err) || delivery.State == notify.Delivered {
		return nil
	} else if err != nil {
		return err
	}
	if hook.Paused {
		return tx.Model(&delivery).Updates(notify.Delivery{State: notify.Failed, Result: "the webhook was paused"}).Error
	}
	result, err := s.post(ctx, hook, delivery)
	if err != nil {
		return err
	}
	delivery.Tried(result.Delivered, result.Final, result.Words, s.Clock.Now())
	if err := tx.Updates(&delivery).Error; err != nil || result.Delivered {
		return err
	}
	err = fmt.Errorf("the webhook to %s: %s", hook.Host, delivery.Result)
	if delivery.State == notify.Failed {
		return queue.GiveUp(err)
	}
	return err
}

// TestWebhook sends a message at once, paused or not, and returns how it went. It is not tried again.
func (s *Service) TestWebhook(ctx context.Context, actor authz.Actor, slug string, id int64) (delivery notify.Delivery, err error) {
	const action = "webhook.test"
	hook, err := s.Webhook(ctx, actor, slug, id)
	if err != nil {
		return delivery, err
	}
	message := notify.Message{Kind: action, Title: actor.Name + " is testing the webhook " + hook.Name + ".", Link: fmt.Sprintf("/teams/%s/webhooks/%d", slug, id)}
	delivery = notify.NewDelivery(id, message, s.Clock.Now())
	// The message may have left, so a reader who goes away must not keep it off the record.
	ctx = context.WithoutCancel(ctx)
	result, err := s.post(ctx, hook, delivery)
	if err != nil {
		return delivery, err
	}
	delivery.Tried(result.Delivered, true, result.Words, s.Clock.Now())
	_, err = s.change(ctx, actor, slug, id, action, func(tx db.Tx, _ *notify.Webhook, event *audit.Event) error {
		event.Before, event.After = nil, audit.Fields{"id": id, "host": hook.Host, "result": delivery.Result}
		return tx.Create(&delivery).Error
	})
	return delivery, err
}

func (s *Service) post(ctx context.Context, hook notify.Webhook, d notify.Delivery) (result webhook.Result, err error) {
	endpoint, err := s.endpointOf(s.DB.Read(ctx), hook.ID)
	if fault.Is(err, fault.Conflict) {
		return webhook.Result{Words: fault.From(err).Message}, nil
	} else if err != nil {
		return result, err
	}
	team, err := identity.TeamByID(s.DB.Read(ctx), hook.TeamID)
	if err != nil {
		return result, err
	}
	var payload any = event{d.Kind, d.CreatedAt.UTC(), eventData{team.Slug, d.Topic(), d.Title, s.PublicURL + d.Link}}
	if hook.Format == notify.Slack {
		payload = webhook.Slack(d.Title, s.PublicURL+d.Link)
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return result, err
	}
	return s.sender.Send(ctx, endpoint, d.MessageID, s.Clock.Now(), body), nil
}

// Deliveries lists a webhook's deliveries, newest first.
func (s *Service) Deliveries(ctx context.Context, actor authz.Actor, slug string, id int64, page paging.Request) (paging.Page[notify.Delivery], error) {
	if _, err := s.Webhook(ctx, actor, slug, id); err != nil {
		return paging.Page[notify.Delivery]{}, err
	}
	return query.Deliveries(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ManageWebhooks), id, page)
}

// DeleteOld removes the deliveries that are no longer kept.
func (s *Service) DeleteOld(ctx context.Context) error {
	return notify.DeleteOldDeliveries(s.DB.Read(ctx), s.Clock.Now())
}
