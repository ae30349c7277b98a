package demo

import (
	"context"

	"skillyard/internal/app/sources"
	"skillyard/internal/authz"
)

// linkASource leaves Support a repository whose token is not set, so it shows a failure and is never contacted.
func linkASource(s *story) {
	s.on(days-2, maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Sources.Link(ctx, actor, support, sources.Git, sources.Settings{
			URL: "https://git.demo.invalid/support/skills.git", TokenSecret: "DEMO_GIT_TOKEN", WebhookSecret: "DEMO_GIT_WEBHOOK",
		})
		return err
	})
}
