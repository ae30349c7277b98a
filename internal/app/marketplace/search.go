package marketplace

import (
	"context"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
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
	Audience    catalog.Audience
	Disabled    bool
	Price       money.Price
	TeamID      int64
	Team        string
	TeamName    string
	Subscribers int
	UpdatedAt   time.Time
	Rating      Rating
	// Health is one of HealthGrades.
	Health string
	Badges []catalog.Badge
}

func (c *Card) visible(unlisted authz.Scope) bool {
	return core.Visible(unlisted, c.TeamID, c.Status.Listed(), c.Audience)
}

// Search is a question to the catalogue. Every field may be empty. Team is a slug.
type Search struct {
	Words, Category, Tag, Team, Kind string
	// Price is "free", "paid" or a band, as Found.Prices gives them. Health is one of HealthGrades.
	Price, Health string
	// Sort is "relevance" (by name if there are no words), "rating", "updated", "usage" or "price".
	Sort string
}

// Found is a page of results, and counts over all of them. Each facet is counted with the other
// filters applied but not its own, so a count is what choosing that value would find.
type Found struct {
	paging.Page[Card]
	Total int

	Categories, Tags, Teams, Kinds, Prices, Healths []Facet
}

const maxSearchWords = 2000

// Search lists the skills that match.
func (s *Service) Search(ctx context.Context, actor authz.Actor, q Search, page paging.Request) (found Found, err error) {
	if err := s.Authorize(actor, authz.ReadCatalog, authz.Org()); err != nil {
		return found, err
	}
	if q.Words, err = text.Optional("q", q.Words, maxSearchWords); err != nil {
		return found, err
	}
	found, matched, err := s.find(ctx, q, page, s.visibleTo(actor))
	if err != nil {
		return found, err
	}
	if len(found.Items) > 0 {
		s.noteShown(actor, q.Words, mapped(found.Items, func(card Card) int64 { return card.ID }))
	} else if !matched {
		s.noteMiss(actor, q.Words)
	}
	return found, s.countSubscribers(ctx, found.Items)
}

func (s *Service) visibleTo(actor authz.Actor) func(*Card) bool {
	unlisted := s.Policy.Scope(actor, authz.ReadUnlisted)
	return func(card *Card) bool { return card.visible(unlisted) }
}

func (s *Service) countSubscribers(ctx context.Context, cards []Card) error {
	ids := make([]int64, len(cards))
	for i, card := range cards {
		ids[i] = card.ID
	}
	counts, err := query.SubscriberCounts(s.DB.Read(ctx), ids)
	for i := range cards {
		cards[i].Subscribers = counts[cards[i].ID]
	}
	return err
}

// Similar returns the few listed skills, or skills of that team, that best match some words.
func (s *Service) Similar(ctx context.Context, teamID int64, words string) ([]*Card, error) {
	const few = 5
	return s.best(ctx, text.Clip(words, maxSearchWords), few, func(card *Card) bool {
		return card.visible(authz.Scope{TeamIDs: []int64{teamID}})
	})
}
