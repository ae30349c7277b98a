package marketplace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/subscription"
	"skillyard/internal/text"
)

// Access is who sees a skill, and whether its team approves each subscriber. Teams are slugs.
type Access struct {
	Visibility         catalog.Visibility
	Teams              []string
	ApproveSubscribers bool
}

// AccessChange leaves as it is whatever is empty or nil.
type AccessChange struct {
	Visibility         catalog.Visibility
	Teams              []string
	ApproveSubscribers *bool
	// Confirm is needed if the change stops a subscriber's calls.
	Confirm bool
}

// UnconfirmedError is the cause of a refusal to stop calls unasked. It says which.
type UnconfirmedError struct{ Effects string }

func (e *UnconfirmedError) Error() string { return e.Effects }

func unconfirmed(effects string) error {
	return fault.New(fault.Conflict, `%s Send "confirm": true to go ahead.`, effects).Because(&UnconfirmedError{effects})
}

// Access reads a skill's access, for its team.
func (s *Service) Access(ctx context.Context, actor authz.Actor, name string) (Access, error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.ReadTeam, name)
	if err != nil {
		return Access{}, err
	}
	return accessOf(tx, listing)
}

func accessOf(tx db.Tx, listing *catalog.Listing) (Access, error) {
	access := Access{Visibility: listing.Visibility, Teams: []string{}, ApproveSubscribers: listing.ApproveSubscribers}
	for _, id := range listing.VisibleTo {
		team, err := identity.TeamByID(tx, id)
		if err != nil {
			return access, err
		}
		access.Teams = append(access.Teams, team.Slug)
	}
	slices.Sort(access.Teams)
	return access, nil
}

func (a Access) fields() audit.Fields {
	return audit.Fields{"visibility": a.Visibility, "teams": a.Teams, "approve_subscribers": a.ApproveSubscribers}
}

// SetAccess changes a skill's access. The subscriptions of teams that no longer see it end.
func (s *Service) SetAccess(ctx context.Context, actor authz.Actor, name string, change AccessChange) (after Access, err error) {
	err = s.changeSkill(ctx, actor, authz.ManageSubscribers, name, func(ch *core.Change, listing *catalog.Listing) error {
		before, err := accessOf(ch.Tx, listing)
		if err != nil {
			return err
		}
		audience, err := change.audience(ch.Tx, listing)
		if err != nil {
			return err
		}
		if err := listing.SetAccess(ch.Tx, audience, *cmp.Or(change.ApproveSubscribers, &before.ApproveSubscribers), ch.Now); err != nil {
			return err
		}
		if !change.Confirm {
			if err := refuseIfCallsStop(ch.Tx, listing); err != nil {
				return err
			}
		}
		if after, err = accessOf(ch.Tx, listing); err != nil {
			return err
		}
		if err := ch.Audit(audit.Event{Action: "skill.set_access", TeamID: listing.TeamID, Target: listing.Name, Before: before.fields(), After: after.fields()}); err != nil {
			return err
		}
		return Follow(ch, listing)
	})
	return after, err
}

func (c AccessChange) audience(tx db.Tx, listing *catalog.Listing) (catalog.Audience, error) {
	audience := catalog.Audience{Visibility: cmp.Or(c.Visibility, listing.Visibility)}
	if c.Teams == nil && audience.Visibility == listing.Visibility {
		return listing.Audience, nil
	}
	for _, slug := range slices.Compact(slices.Sorted(slices.Values(c.Teams))) {
		team, err := identity.TeamBySlug(tx, slug)
		if fault.Is(err, fault.NotFound) {
			return audience, fault.Field("teams", "There is no team %q.", text.Clip(slug, 100))
		} else if err != nil {
			return audience, err
		}
		audience.VisibleTo = append(audience.VisibleTo, team.ID)
	}
	return audience, nil
}

func refuseIfCallsStop(tx db.Tx, listing *catalog.Listing) error {
	subscribers, err := subscription.OpenTo(tx, listing.ID)
	if err != nil {
		return err
	}
	var ended, paused, effects []string
	for _, sub := range subscribers {
		team, err := identity.TeamByID(tx, sub.TeamID)
		switch {
		case err != nil:
			return err
		case !listing.SeenBy(sub.TeamID):
			ended = append(ended, team.Name)
		case listing.ApproveSubscribers && unapprovedTakeIn(sub):
			paused = append(paused, team.Name)
		}
	}
	if len(ended) > 0 {
		effects = append(effects, "This ends the subscription of "+strings.Join(ended, ", ")+".")
	}
	if len(paused) > 0 {
		effects = append(effects, "This pauses, until you approve it, the subscription that came through a category for "+strings.Join(paused, ", ")+".")
	}
	if len(effects) == 0 {
		return nil
	}
	return unconfirmed(strings.Join(effects, " "))
}
