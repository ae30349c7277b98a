package marketplace

import (
	"context"

	"skillyard/internal/paging"
	"skillyard/internal/search"
)

// find passes once over the matching cards, counting the facets and keeping only as many as the page needs.
// matched is whether any visible card matches, whatever the filters.
func (s *Service) find(ctx context.Context, q Search, page paging.Request, visible func(*Card) bool) (found Found, matched bool, err error) {
	order, err := orderBy(q.Sort)
	if err != nil {
		return found, matched, err
	}
	offset, err := page.Number()
	if err != nil {
		return found, matched, err
	}
	chosen, err := q.filters()
	if err != nil {
		return found, matched, err
	}
	pulses, vector := s.config.Pulses(ctx), s.vectorOf(ctx, q.Words)
	var results []result
	err = s.shelf.read(ctx, func(cards map[int64]*Card) {
		count := s.shelf.labels.newCount(chosen)
		top := search.NewTop(int(min(offset, int64(len(cards))))+page.Size()+1, order)
		offer := func(card *Card, score float64) {
			matched = true
			if pulse := pulses.Of(card.ID); count.add(card, string(pulse.Grade)) {
				found.Total++
				top.Offer(result{card, score, pulse.Usage})
			}
		}
		if q.Words == "" {
			for _, card := range cards {
				if visible(card) {
					offer(card, 0)
				}
			}
		} else {
			for _, hit := range s.hits(q.Words, vector, func(id int64) bool { return visible(cards[id]) }) {
				offer(cards[hit.ID], hit.Score)
			}
		}
		results = top.Sorted()
		count.report(&found)
	})
	if err != nil {
		return found, matched, err
	}
	shown, err := paging.Slice(page, results)
	found.Next, found.Items = shown.Next, make([]Card, len(shown.Items))
	for i, r := range shown.Items {
		found.Items[i] = *r.card
		found.Items[i].Health, found.Items[i].Usage = string(pulses.Of(r.card.ID).Grade), r.usage
	}
	return found, matched, err
}
