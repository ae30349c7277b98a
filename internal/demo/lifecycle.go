package demo

import (
	"context"
	"io/fs"
	"time"

	"skillyard/examples"
	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
)

// draft is what Support is working on.
var draft = release{day: 41, skill: "retrieve_knowledge", version: "1.2.0", from: "maximum: 10,", to: "maximum: 50,"}

// curateSkills lists one SKILL.md after a review, and leaves another waiting. Reviews are then
// turned off, so that what a visitor publishes is listed at once.
func curateSkills(s *story) {
	s.requireReview(36, true)
	s.publishInstructions(37, operations, "incident-summary")
	s.on(38, "curator@example.com", func(ctx context.Context, curator authz.Actor) error {
		_, err := s.app.Publishing.Curate(ctx, curator, "incident-summary", "1.0.0", true, "")
		return err
	})
	s.publishInstructions(40, growth, "release-notes")
	s.requireReview(41, false)
}

// retireAndDraft gives one skill a version on its way out and another on its way in.
func retireAndDraft(s *story) {
	s.on(35, maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
		change := catalog.StatusChange{Status: catalog.Deprecated, Date: s.until.AddDate(0, 3, 0).Format(time.DateOnly), Successor: "1.1.0"}
		_, err := s.app.Publishing.SetStatus(ctx, actor, draft.skill, "1.0.0", change)
		return err
	})
	s.on(draft.day, maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
		archive, err := s.filesOf(draft).Zip()
		if err == nil {
			_, err = s.app.Publishing.Publish(ctx, actor, support, publishing.Upload{Bundle: archive, Draft: true})
		}
		return err
	})
}

func (s *story) requireReview(day int, required bool) {
	s.on(day, adminEmail, func(ctx context.Context, admin authz.Actor) error {
		return s.app.Publishing.SaveSettings(ctx, admin, catalog.Settings{RequireReview: required})
	})
}

func (s *story) publishInstructions(day int, team, name string) {
	s.on(day, maintainerOf(team), func(ctx context.Context, actor authz.Actor) error {
		spec, err := fs.ReadFile(examples.Instructions, name+"/SKILL.md")
		if err == nil {
			_, err = s.app.Publishing.Publish(ctx, actor, team, publishing.Upload{Spec: spec})
		}
		return err
	})
}
