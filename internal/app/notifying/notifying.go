// Package notifying is the use cases of messages that leave the portal: what a person is mailed, and teams' webhooks.
package notifying

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/notify"
	"skillyard/internal/vault"
	"skillyard/internal/webhook"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	keys   *vault.Keyring
	sender *webhook.Sender
}

// New returns the use cases. keys seal the webhooks' addresses and secrets.
func New(c *core.Core, keys *vault.Keyring, sender *webhook.Sender) *Service {
	return &Service{Core: c, keys: keys, sender: sender}
}

// MailTopics returns what of their inbox the actor is mailed.
func (s *Service) MailTopics(ctx context.Context, actor authz.Actor) ([]notify.Topic, error) {
	if err := s.Authorize(actor, authz.ManageAccount, authz.Person(actor.UserID)); err != nil {
		return nil, err
	}
	topics, err := notify.MailChoices(s.DB.Read(ctx), actor.UserID)
	return topics[actor.UserID], err
}

// ChooseMail sets what of their inbox the actor is mailed.
func (s *Service) ChooseMail(ctx context.Context, actor authz.Actor, names []string) ([]notify.Topic, error) {
	before, err := s.MailTopics(ctx, actor)
	if err != nil {
		return nil, err
	}
	topics, err := notify.ParseTopics(names)
	if err != nil {
		return nil, err
	}
	return topics, s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := notify.SaveMailChoice(ch.Tx, notify.MailChoice{UserID: actor.UserID, Topics: topics}); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "mail.choose", Target: actor.Email, Before: audit.Fields{"topics": before}, After: audit.Fields{"topics": topics}})
	})
}
