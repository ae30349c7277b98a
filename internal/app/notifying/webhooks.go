package notifying

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/notify"
	"skillyard/internal/secrets"
	"skillyard/internal/text"
	"skillyard/internal/vault"
	"skillyard/internal/webhook"
)

const maxAddressLength = 2000

// Webhook is a webhook with its newest delivery, which is nil if it has had none.
type Webhook struct {
	notify.Webhook
	Last *notify.Delivery
}

// Settings change a webhook. What is nil stays as it is, or takes its default.
type Settings struct {
	Name, URL, Format *string
	Topics            *[]string
	Paused            *bool
}

// Webhooks lists a team's webhooks.
func (s *Service) Webhooks(ctx context.Context, actor authz.Actor, slug string) ([]Webhook, error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageWebhooks, slug)
	if err != nil {
		return nil, err
	}
	hooks, err := notify.Webhooks(s.DB.Read(ctx), team.ID)
	if err != nil {
		return nil, err
	}
	last, err := notify.LastDeliveries(s.DB.Read(ctx), team.ID)
	all := make([]Webhook, len(hooks))
	for i, hook := range hooks {
		all[i] = Webhook{hook, last[hook.ID]}
	}
	return all, err
}

// Webhook reads one of a team's webhooks.
func (s *Service) Webhook(ctx context.Context, actor authz.Actor, slug string, id int64) (notify.Webhook, error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageWebhooks, slug)
	if err != nil {
		return notify.Webhook{}, err
	}
	return notify.FindWebhook(s.DB.Read(ctx), team.ID, id)
}

// AddWebhook gives a team a webhook. Its signing secret is returned once.
func (s *Service) AddWebhook(ctx context.Context, actor authz.Actor, slug string, settings Settings) (hook notify.Webhook, secret string, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageWebhooks, slug)
	if err != nil {
		return hook, "", err
	}
	if settings.URL == nil {
		return hook, "", fault.Field("url", "A webhook needs an address.")
	}
	endpoint := webhook.Endpoint{Secret: webhook.NewSecret()}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		hook = notify.Webhook{TeamID: team.ID, Format: notify.JSON, Topics: notify.DefaultTopics, CreatedBy: actor.Name, CreatedAt: ch.Now}
		if err := s.save(ch.Tx, &hook, endpoint, settings); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "webhook.create", TeamID: team.ID, Target: hook.Name, After: fieldsOf(hook)})
	})
	return hook, endpoint.Secret, err
}

// ChangeWebhook changes a webhook's settings. Its secret stays.
func (s *Service) ChangeWebhook(ctx context.Context, actor authz.Actor, slug string, id int64, settings Settings) (notify.Webhook, error) {
	return s.change(ctx, actor, slug, id, "webhook.change", func(tx db.Tx, hook *notify.Webhook, event *audit.Event) (err error) {
		var endpoint webhook.Endpoint
		if settings.URL != nil {
			if endpoint, err = s.endpointOf(tx, hook.ID); err != nil {
				return err
			}
		}
		err = s.save(tx, hook, endpoint, settings)
		event.After = fieldsOf(*hook)
		event.After["new_address"] = settings.URL != nil
		return err
	})
}

// RemoveWebhook removes a webhook with its deliveries, those that wait included.
func (s *Service) RemoveWebhook(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	_, err := s.change(ctx, actor, slug, id, "webhook.delete", func(tx db.Tx, hook *notify.Webhook, _ *audit.Event) error {
		if err := tx.Delete(hook).Error; err != nil {
			return err
		}
		return secrets.Forget(tx, labelOf(hook.ID))
	})
	return err
}

func (s *Service) change(ctx context.Context, actor authz.Actor, slug string, id int64, action string, do func(db.Tx, *notify.Webhook, *audit.Event) error) (hook notify.Webhook, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageWebhooks, slug)
	if err != nil {
		return hook, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if hook, err = notify.FindWebhook(ch.Tx, team.ID, id); err != nil {
			return err
		}
		event := audit.Event{Action: action, TeamID: team.ID, Target: hook.Name, Before: fieldsOf(hook)}
		if err := do(ch.Tx, &hook, &event); err != nil {
			return err
		}
		return ch.Audit(event)
	})
	return hook, err
}

// save applies the settings. It seals endpoint only if they hold an address.
func (s *Service) save(tx db.Tx, hook *notify.Webhook, endpoint webhook.Endpoint, settings Settings) (err error) {
	if settings.Name != nil {
		hook.Name = *settings.Name
	}
	if settings.Format != nil {
		hook.Format = notify.Format(*settings.Format)
	}
	if settings.Paused != nil {
		hook.Paused = *settings.Paused
	}
	if settings.Topics != nil {
		if hook.Topics, err = notify.ParseTopics(*settings.Topics); err != nil {
			return err
		}
	}
	if settings.URL == nil {
		return notify.SaveWebhook(tx, hook)
	}
	if endpoint.URL, err = text.Required("url", *settings.URL, maxAddressLength); err != nil {
		return err
	}
	if hook.Host, err = s.sender.Check(endpoint.URL); err != nil {
		return fault.Field("url", "This address cannot be used: %v.", err)
	}
	if err := notify.SaveWebhook(tx, hook); err != nil {
		return err
	}
	plain, err := json.Marshal(endpoint) //nolint:gosec // It is sealed on the next line.
	if err != nil {
		return err
	}
	return secrets.Keep(tx, s.keys, labelOf(hook.ID), plain)
}

func (s *Service) endpointOf(tx db.Tx, webhookID int64) (endpoint webhook.Endpoint, err error) {
	plain, err := secrets.Kept(tx, s.keys, labelOf(webhookID))
	if errors.Is(err, vault.ErrUnknownKey) {
		return endpoint, fault.New(fault.Conflict, "This server lacks the key that sealed the webhook. Its operator can add that key to --secret-key, or the team can add the webhook anew.")
	} else if err != nil {
		return endpoint, err
	}
	err = json.Unmarshal(plain, &endpoint)
	return endpoint, err
}

func labelOf(webhookID int64) string { return fmt.Sprint("webhook ", webhookID) }

func fieldsOf(hook notify.Webhook) audit.Fields {
	return audit.Fields{"id": hook.ID, "name": hook.Name, "host": hook.Host, "format": hook.Format, "topics": hook.Topics, "paused": hook.Paused}
}
