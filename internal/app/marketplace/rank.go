package marketplace

import (
	"context"

	"skillyard/internal/text"
)

// Rank returns the ids of the skills that match some words, best first. keep decides what the reader may see.
func (s *Service) Rank(ctx context.Context, words string, keep func(skillID int64) bool) (ids []int64, err error) {
	err = s.shelf.read(ctx, func(map[int64]*Card) {
		for _, hit := range s.shelf.index.Search(text.Clip(words, maxSearchWords), keep) {
			ids = append(ids, hit.ID)
		}
	})
	return ids, err
}
