package marketplace

import (
	"context"

	"skillyard/internal/paging"
	"skillyard/internal/search"
)

// find passes once over the matching cards, counting the facets and keeping only as many as the page needs.
func (s *Service) find(ctx context.Context, q Search, page paging.Request, visible func(*Card) bool) (found Found, err error) {
	order, err := orderBy(q.Sort)
	if err != nil {
		return found, err
	}
	offset, err := page.Number()
	if err != nil {
		return found, err
	}
	chosen, err := q.filters()
	if err != nil {
		return found, err
	}
	pulseOf := s.pulses(ctx)
	var results []result
	err = s.shelf.read(ctx, func(cards map[int64]*Card) {
		count := s.shelf.labels.newCount(chosen)
		top := search.NewTop(int(min(offset, int64(len(cards))))+page.Size()+1, order)
		offer := func(card *Card, score float64) {
			if grade, usage := pulseOf(card.ID); count.add(card, grade) {
				found.Total++
				top.Offer(result{card, score, usage})
			}
		}
		if q.Words == "" {
			for _, card := range cards {
				if visible(card) {
					offer(card, 0)
				}
			}
		} else {
			for _, hit := range s.shelf.index.Match(q.Words, func(id int64) bool { return visible(cards[id]) }) {
				offer(cards[hit.ID], hit.Score)
			}
		}
		results = top.Sorted()
		count.report(&found)
	})
	if err != nil {
		return found, err
	}
	shown, err := paging.Slice(page, results)
	found.Next, found.Items = shown.Next, make([]Card, len(shown.Items))
	for i, r := range shown.Items {
		found.Items[i] = *r.card
		found.Items[i].Health, found.Items[i].Usage = pulseOf(r.card.ID)
	}
	return found, err
}

func (s *Service) pulses(context.Context) func(skillID int64) (grade string, usage int64) {
	return func(int64) (string, int64) { return "no_data", 0 }
}
