package marketplace

import (
	"context"

	"skillyard/internal/search"
	"skillyard/internal/text"
)

// Match is a skill that matches some words. Score is 1 for the best match, and in proportion for the others.
type Match = search.Hit

// maxRanked is more than any caller shows.
const maxRanked = 1000

// Rank returns the skills that best match some words, best first. keep decides what the reader may see.
func (s *Service) Rank(ctx context.Context, words string, keep func(skillID int64) bool) ([]Match, error) {
	words = text.Clip(words, maxSearchWords)
	vector := s.vectorOf(ctx, words)
	top := search.NewTop(maxRanked, search.BestFirst)
	err := s.shelf.read(ctx, func(map[int64]*Card) {
		for _, hit := range s.hits(words, vector, keep) {
			top.Offer(hit)
		}
	})
	matches := top.Sorted()
	for i := len(matches) - 1; i >= 0; i-- {
		matches[i].Score /= matches[0].Score
	}
	return matches, err
}

// best returns the cards of the few skills whose words match best.
func (s *Service) best(ctx context.Context, words string, few int, visible func(*Card) bool) (best []*Card, err error) {
	err = s.shelf.read(ctx, func(cards map[int64]*Card) {
		top := search.NewTop(few, search.BestFirst)
		for _, hit := range s.shelf.index.Match(words, func(id int64) bool { return visible(cards[id]) }) {
			top.Offer(hit)
		}
		for _, hit := range top.Sorted() {
			best = append(best, cards[hit.ID])
		}
	})
	return best, err
}
