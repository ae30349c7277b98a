package reviews

import (
	"context"
	"fmt"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/notify"
	"skillyard/internal/query"
	"skillyard/internal/review"
	"skillyard/internal/text"
)

// Opinion is what a person says. With no Version, it is about the one that their team took up last.
type Opinion struct {
	Stars         int
	Text, Version string
}

// Write stores the actor's review of a skill, in place of any that they wrote before.
func (s *Service) Write(ctx context.Context, actor authz.Actor, name string, opinion Opinion) (query.Review, error) {
	return s.change(ctx, actor, name, func(ch *core.Change, listing *catalog.Listing) (int64, error) {
		called, err := s.reviewable(ch.Tx, actor, listing)
		if err != nil {
			return 0, err
		}
		i := slices.IndexFunc(called, func(c query.CalledVersion) bool { return opinion.Version == "" || opinion.Version == c.Version })
		if i < 0 {
			return 0, fault.Field("version", "Your team has not called version %q. It has called %s.", text.Clip(opinion.Version, 100), called[0].Version)
		}
		r, err := review.By(ch.Tx, listing.ID, actor.UserID)
		if err != nil {
			return 0, err
		}
		event := audit.Event{Action: "review.create", TeamID: called[i].TeamID, Target: listing.Name}
		title := fmt.Sprintf("%s rated %s %d out of %d.", actor.Name, listing.Name, opinion.Stars, review.MaxStars)
		if r.ID != 0 {
			event.Action, event.Before = "review.edit", fieldsOf(r)
			title = fmt.Sprintf("%s edited their review of %s: %d out of %d.", actor.Name, listing.Name, opinion.Stars, review.MaxStars)
		}
		if changed, err := r.Say(opinion.Stars, opinion.Text, called[i].Version, ch.Now); !changed {
			return r.ID, err
		}
		r.TeamID = called[i].TeamID
		if err := r.Save(ch.Tx); err != nil {
			return 0, err
		}
		event.After = fieldsOf(r)
		if err := ch.Audit(event); err != nil {
			return 0, err
		}
		if r.Hidden() {
			return r.ID, ch.NotifyWhoMay(authz.Curate, notify.Message{Kind: event.Action, Title: actor.Name + " edited their hidden review of " + listing.Name + ".", Link: link(listing)})
		}
		return r.ID, ch.NotifyTeam(listing.TeamID, authz.AnswerReviews, notify.Message{Kind: event.Action, Title: title, Link: link(listing)})
	})
}

// Delete removes the actor's own review, even if they could no longer write one.
func (s *Service) Delete(ctx context.Context, actor authz.Actor, name string) error {
	_, err := s.change(ctx, actor, name, func(ch *core.Change, listing *catalog.Listing) (int64, error) {
		r, err := review.By(ch.Tx, listing.ID, actor.UserID)
		if err != nil {
			return 0, err
		}
		if r.ID == 0 {
			return 0, fault.New(fault.NotFound, "You have not reviewed %s.", listing.Name)
		}
		if err := r.Delete(ch.Tx); err != nil {
			return 0, err
		}
		return r.ID, ch.Audit(audit.Event{Action: "review.delete", TeamID: r.TeamID, Target: listing.Name, Before: fieldsOf(r)})
	})
	return err
}

// reviewable lists the versions that the actor may review. It is FORBIDDEN if there are none.
func (s *Service) reviewable(tx db.Tx, actor authz.Actor, listing *catalog.Listing) ([]query.CalledVersion, error) {
	if actor.UserID == 0 {
		return nil, fault.New(fault.Forbidden, "Only people can review a skill. Use a personal token, not an agent's key.")
	}
	if _, own := actor.SeatIn(listing.TeamID); own {
		return nil, fault.New(fault.Forbidden, "Your team owns %s, so you cannot review it.", listing.Name)
	}
	called, err := query.CalledVersions(tx, s.Policy.Scope(actor, authz.Review), listing.ID)
	if err == nil && len(called) == 0 {
		return nil, fault.New(fault.Forbidden, "You can review %s once a call by your team has reached it.", listing.Name)
	}
	// An administrator may act for any team, but speaks for their own where they can.
	own := slices.DeleteFunc(slices.Clone(called), func(c query.CalledVersion) bool {
		_, seated := actor.SeatIn(c.TeamID)
		return !seated
	})
	if len(own) > 0 {
		return own, nil
	}
	return called, err
}

// fieldsOf leaves the words out: the audit log is kept for good, and a review can be deleted.
func fieldsOf(r review.Review) audit.Fields {
	return audit.Fields{"id": r.ID, "stars": r.Stars, "version": r.Version}
}
