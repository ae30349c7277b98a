package marketplace

import (
	"context"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/manifest"
)

// maxSuggestedFor is twice the longest name. What was typed is compared with every skill's.
const maxSuggestedFor = 128

// NotFound is the error for an unknown name, with the visible skill that was most likely meant.
func (s *Service) NotFound(ctx context.Context, actor authz.Actor, name string) error {
	refusal := catalog.NotFound(name)
	if len(name) > maxSuggestedFor {
		return refusal
	}
	unlisted := s.Policy.Scope(actor, authz.ReadUnlisted)
	var alike []string
	// A suggestion is a courtesy: without one, the answer is still right.
	_ = s.shelf.read(ctx, func(cards map[int64]*Card) {
		for _, card := range cards {
			if card.visible(unlisted) && manifest.Resembles(name, card.Name) {
				alike = append(alike, card.Name)
			}
		}
	})
	if len(alike) == 0 && manifest.ValidName(strings.ReplaceAll(name, " ", "_")) {
		if matches, _ := s.best(ctx, name, 1, func(card *Card) bool { return card.visible(unlisted) }); len(matches) > 0 {
			alike = []string{matches[0].Name}
		}
	}
	if len(alike) > 0 {
		refusal.Message += " Did you mean " + manifest.Nearest(name, alike) + "?"
	}
	return refusal
}
