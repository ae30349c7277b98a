// Package reviews is the use cases of rating a skill, answering a review and hiding one.
package reviews

import (
	"context"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/review"
)

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{Core: c} }

// Listed is a page of a skill's reviews, and the spread of all that count.
type Listed struct {
	paging.Page[query.Review]
	Spread review.Spread
}

// List reads a skill's reviews, newest first: those with that many stars, or all if stars is 0.
func (s *Service) List(ctx context.Context, actor authz.Actor, name string, stars int, page paging.Request) (listed Listed, err error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.ReadCatalog, name)
	if err != nil {
		return listed, err
	}
	if stars < 0 || stars > review.MaxStars {
		return listed, fault.Field("stars", "A review has from 1 to %d stars.", review.MaxStars)
	}
	if listed.Spread, err = review.SpreadOf(tx, listing.ID); err != nil {
		return listed, err
	}
	filter := query.ReviewFilter{SkillID: listing.ID, Stars: stars, ReaderID: actor.UserID, Curator: s.Policy.Allows(actor, authz.Curate, authz.Org())}
	listed.Page, err = query.Reviews(tx, filter, page)
	return listed, err
}

// Standing is what one person has said of a skill, and may say.
type Standing struct {
	// Own has a zero ID if they have written none.
	Own review.Review
	// Versions are those that they may review, the default first. If there are none, WhyNot says why.
	Versions []string
	WhyNot   string
}

// StandingOf tells whether the actor may review a skill.
func (s *Service) StandingOf(ctx context.Context, actor authz.Actor, name string) (standing Standing, err error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.ReadCatalog, name)
	if err != nil {
		return standing, err
	}
	if standing.Own, err = review.By(tx, listing.ID, actor.UserID); err != nil {
		return standing, err
	}
	called, err := s.reviewable(tx, actor, listing)
	if fault.Is(err, fault.Forbidden) {
		standing.WhyNot, err = fault.From(err).Message, nil
	}
	for _, c := range called {
		if !slices.Contains(standing.Versions, c.Version) {
			standing.Versions = append(standing.Versions, c.Version)
		}
	}
	return standing, err
}

// change runs an edit of one review and brings the skill's rating up to date. It returns the review, unless that is gone.
func (s *Service) change(ctx context.Context, actor authz.Actor, name string, edit func(*core.Change, *catalog.Listing) (id int64, err error)) (changed query.Review, err error) {
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		listing, err := s.SkillFor(ch.Tx, actor, authz.ReadCatalog, name)
		if err != nil {
			return err
		}
		id, err := edit(ch, listing)
		if err != nil {
			return err
		}
		spread, err := review.SpreadOf(ch.Tx, listing.ID)
		if err != nil {
			return err
		}
		if count, sum := spread.Totals(); count != listing.RatingCount || sum != listing.RatingSum {
			if err := catalog.SetRating(ch.Tx, listing.ID, count, sum); err != nil {
				return err
			}
		}
		found, err := query.Reviews(ch.Tx, query.ReviewFilter{SkillID: listing.ID, ID: id, Curator: true}, paging.Request{})
		if len(found.Items) > 0 {
			changed = found.Items[0]
		}
		return err
	})
	return changed, err
}

func link(listing *catalog.Listing) string { return "/skills/" + listing.Name + "/reviews" }
