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
	err = s.shelf.read(ctx, func(cards map[int64]*Card) {
		count := s.shelf.labels.newCount(chosen)
		top := search.NewTop(int(min(offset, int64(len(cards))))+page.Size()+1, order)
		rows := s.shelf.rows
		seen := func(id int64) bool { return rows[id].open || rows[id].card != nil && visible(rows[id].card) }
		offer := func(id int64, score float64) {
			matched = true
			if pulse := pulses.Of(id); count.add(rows[id].labels, string(pulse.Grade)) {
				found.Total++
				top.Offer(result{&rows[id], score, pulse.Usage})
			}
		}
		if q.Words == "" {
			for id := range int64(len(rows)) {
				if seen(id) {
					offer(id, 0)
				}
			}
		} else {
			for _, hit := range s.hits(q.Words, vector, seen) {
				offer(hit.ID, hit.Score)
			}
		}
		count.report(&found)
		// The cursor was read above.
		shown, _ := paging.Slice(page, top.Sorted())
		found.Next, found.Items = shown.Next, mapped(shown.Items, func(r result) Card {
			card := *r.card
			card.Health = string(pulses.Of(card.ID).Grade)
			return card
		})
	})
	return found, matched, err
}
