package reviews

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
	"skillyard/internal/query"
	"skillyard/internal/review"
)

// Answer sets the owning team's answer to a review. No words withdraw it.
func (s *Service) Answer(ctx context.Context, actor authz.Actor, name string, id int64, words string) (query.Review, error) {
	return s.respond(ctx, actor, authz.AnswerReviews, name, id, func(ch *core.Change, listing *catalog.Listing, r *review.Review) (response, error) {
		if r.Hidden() && !s.Policy.Allows(actor, authz.Curate, authz.Org()) {
			return response{}, review.NotFound(id)
		}
		team, err := identity.TeamByID(ch.Tx, listing.TeamID)
		if err != nil {
			return response{}, err
		}
		if err := r.Reply(words, team.Name, ch.Now); err != nil || r.Answer == "" {
			return response{action: "review.withdraw_answer"}, err
		}
		return response{"review.answer", team.Name + " answered your review of " + listing.Name + "."}, nil
	})
}

// Hide takes a review out of the list and the mean, and tells its author why.
func (s *Service) Hide(ctx context.Context, actor authz.Actor, name string, id int64, reason string) (query.Review, error) {
	return s.respond(ctx, actor, authz.Curate, name, id, func(_ *core.Change, listing *catalog.Listing, r *review.Review) (response, error) {
		err := r.Hide(reason)
		return response{"review.hide", "A curator hid your review of " + listing.Name + ": " + r.HiddenReason}, err
	})
}

// Unhide puts a hidden review back.
func (s *Service) Unhide(ctx context.Context, actor authz.Actor, name string, id int64) (query.Review, error) {
	return s.respond(ctx, actor, authz.Curate, name, id, func(_ *core.Change, listing *catalog.Listing, r *review.Review) (response, error) {
		return response{"review.unhide", "Your review of " + listing.Name + " is shown again."}, r.Unhide()
	})
}

// response is what was done to someone else's review, and what its author is told, if anything.
type response struct{ action, toAuthor string }

func (s *Service) respond(
	ctx context.Context, actor authz.Actor, needs authz.Action, name string, id int64,
	apply func(*core.Change, *catalog.Listing, *review.Review) (response, error),
) (query.Review, error) {
	return s.change(ctx, actor, name, func(ch *core.Change, listing *catalog.Listing) (int64, error) {
		if err := s.Authorize(actor, needs, authz.Team(listing.TeamID)); err != nil {
			return 0, err
		}
		r, err := review.Find(ch.Tx, listing.ID, id)
		if err != nil {
			return 0, err
		}
		before := r
		done, err := apply(ch, listing, &r)
		if err != nil || r.Answer == before.Answer && r.HiddenReason == before.HiddenReason {
			return id, err
		}
		if err := r.Save(ch.Tx); err != nil {
			return 0, err
		}
		event := audit.Event{Action: done.action, TeamID: listing.TeamID, Target: listing.Name, After: fieldsOf(r)}
		if r.Hidden() {
			event.After["reason"] = r.HiddenReason
		}
		if err := ch.Audit(event); err != nil || done.toAuthor == "" {
			return id, err
		}
		return id, ch.Notify([]int64{r.UserID}, notify.Message{Kind: done.action, Title: done.toAuthor, Link: link(listing)})
	})
}
