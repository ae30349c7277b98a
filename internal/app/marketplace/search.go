package marketplace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

// Card is a skill as the catalogue lists it: its current version in brief.
type Card struct {
	ID          int64
	Name        string
	Title       string
	Version     string
	Description string
	Category    string
	Tags        []string
	Kind        manifest.Kind
	Status      catalog.Status
	Disabled    bool
	Price       money.Price
	TeamID      int64
	Team        string
	TeamName    string
	Subscribers int
	UpdatedAt   time.Time
}

func (c *Card) visible(unlisted authz.Scope) bool { return c.Status.Listed() || unlisted.Has(c.TeamID) }

// Search is a question to the catalogue. Every field may be empty. Team is a slug.
type Search struct {
	Words, Category, Tag, Team string
	// Sort is "relevance" (by name if there are no words), "updated" or "price".
	Sort string
}

// Found is a page of results, and counts over all of them.
type Found struct {
	paging.Page[Card]
	Total      int
	Categories []Facet
	Teams      []Facet
}

// Facet is one value of a filter, and how many results have it.
type Facet struct {
	Value string
	Count int
}

const maxSearchWords = 2000

var orders = map[string]func(a, b *Card) int{
	"relevance": func(_, _ *Card) int { return 0 },
	"updated":   func(a, b *Card) int { return b.UpdatedAt.Compare(a.UpdatedAt) },
	"price":     func(a, b *Card) int { return cmp.Compare(a.Price.Each, b.Price.Each) },
}

// Search lists the skills that match.
func (s *Service) Search(ctx context.Context, actor authz.Actor, q Search, page paging.Request) (found Found, err error) {
	if err := s.Authorize(actor, authz.ReadCatalog, authz.Org()); err != nil {
		return found, err
	}
	order, ok := orders[cmp.Or(q.Sort, "relevance")]
	if !ok {
		return found, fault.Field("sort", "The sort order is one of %s.", strings.Join(slices.Sorted(maps.Keys(orders)), ", "))
	}
	matches, err := s.matches(ctx, q, s.Policy.Scope(actor, authz.ReadUnlisted))
	if err != nil {
		return found, err
	}
	slices.SortStableFunc(matches, order)
	found.Total = len(matches)
	found.Categories = facets(matches, func(c *Card) string { return c.Category })
	found.Teams = facets(matches, func(c *Card) string { return c.Team })
	shown, err := paging.Slice(page, matches)
	if err != nil {
		return found, err
	}
	found.Next = shown.Next
	found.Items, err = s.withSubscribers(ctx, shown.Items)
	return found, err
}

// matches leaves out unlisted skills, but for those of the teams in the scope unlisted.
func (s *Service) matches(ctx context.Context, q Search, unlisted authz.Scope) (matches []*Card, err error) {
	keeps := func(card *Card) bool { return card.visible(unlisted) && q.keeps(card) }
	words, err := text.Optional("q", q.Words, maxSearchWords)
	if err != nil {
		return nil, err
	}
	err = s.shelf.read(ctx, func(cards map[int64]*Card) {
		if words != "" {
			for _, hit := range s.shelf.index.Search(words, func(id int64) bool { return keeps(cards[id]) }) {
				matches = append(matches, cards[hit.ID])
			}
			return
		}
		for _, card := range cards {
			if keeps(card) {
				matches = append(matches, card)
			}
		}
		slices.SortFunc(matches, func(a, b *Card) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	})
	return matches, err
}

func (q Search) keeps(card *Card) bool {
	return (q.Category == "" || strings.EqualFold(q.Category, card.Category)) &&
		(q.Team == "" || strings.EqualFold(q.Team, card.Team)) &&
		(q.Tag == "" || slices.ContainsFunc(card.Tags, func(tag string) bool { return strings.EqualFold(tag, q.Tag) }))
}

func (s *Service) withSubscribers(ctx context.Context, cards []*Card) ([]Card, error) {
	ids, out := make([]int64, len(cards)), make([]Card, len(cards))
	for i, card := range cards {
		ids[i], out[i] = card.ID, *card
	}
	counts, err := query.SubscriberCounts(s.DB.Read(ctx), ids)
	for i := range out {
		out[i].Subscribers = counts[out[i].ID]
	}
	return out, err
}

func facets(cards []*Card, valueOf func(*Card) string) (all []Facet) {
	counts := map[string]int{}
	for _, card := range cards {
		counts[valueOf(card)]++
	}
	delete(counts, "")
	for value, count := range counts {
		all = append(all, Facet{value, count})
	}
	slices.SortFunc(all, func(a, b Facet) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Value, b.Value)) })
	return all
}

// Similar returns the few listed skills, or skills of that team, that best match some words.
func (s *Service) Similar(ctx context.Context, teamID int64, words string) ([]*Card, error) {
	const few = 5
	matches, err := s.matches(ctx, Search{Words: text.Clip(words, maxSearchWords-1)}, authz.Scope{TeamIDs: []int64{teamID}})
	return matches[:min(len(matches), few)], err
}
