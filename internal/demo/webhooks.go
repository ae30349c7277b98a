package demo

import (
	"context"

	"skillyard/internal/app/notifying"
	"skillyard/internal/authz"
)

// addWebhook gives Support a webhook. It is paused, and no host has its name, so nothing leaves the machine.
func addWebhook(s *story) {
	s.on(days-3, maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
		_, _, err := s.app.Notifying.AddWebhook(ctx, actor, support, notifying.Settings{
			Name: new("On-call channel (demo)"), URL: new("https://chat.demo.invalid/on-call"), Format: new("slack"),
			Topics: &[]string{"alerts", "skills"}, Paused: new(true),
		})
		return err
	})
}
