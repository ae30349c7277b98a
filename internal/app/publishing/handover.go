package publishing

import (
	"cmp"
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
)

// HandOver gives a skill to another person, another team, or both; "" leaves the team as it is, or
// makes the actor the owner. A team for which the actor cannot publish gets an offer instead.
func (s *Service) HandOver(ctx context.Context, actor authz.Actor, name, slug, email string) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) (err error) {
		var team identity.Team
		if slug == "" {
			team, err = identity.TeamByID(ch.Tx, listing.TeamID)
		} else {
			team, err = identity.TeamBySlug(ch.Tx, slug)
		}
		if err != nil {
			return err
		}
		if s.Policy.Allows(actor, authz.Publish, authz.Team(team.ID)) {
			return handOver(ch, listing, team, cmp.Or(email, actor.Email))
		}
		if email != "" {
			return fault.Field("owner", "Leave the owner out: whoever accepts for %s becomes it.", team.Name)
		}
		return offer(ch, listing, team)
	})
}

// AcceptHandOver takes a skill that was offered to one of the actor's teams. The actor becomes its owner.
func (s *Service) AcceptHandOver(ctx context.Context, actor authz.Actor, name string) (*catalog.Listing, error) {
	return s.changeOffer(ctx, actor, name, func(ch *core.Change, listing *catalog.Listing, to identity.Team) error {
		if err := s.Authorize(actor, authz.Publish, authz.Team(to.ID)); err != nil {
			return err
		}
		return handOver(ch, listing, to, actor.Email)
	})
}

// CloseOffer withdraws an offer of a skill, or declines it.
func (s *Service) CloseOffer(ctx context.Context, actor authz.Actor, name string) error {
	_, err := s.changeOffer(ctx, actor, name, func(ch *core.Change, listing *catalog.Listing, to identity.Team) error {
		if err := listing.Offer(ch.Tx, nil, ch.Now); err != nil {
			return err
		}
		event := audit.Event{Action: "skill.close_offer", TeamID: listing.TeamID, Target: listing.Name, Before: audit.Fields{"team": to.Slug}}
		if err := ch.Audit(event); err != nil {
			return err
		}
		return ch.Notify([]int64{listing.OwnerID}, skillMessage(event, "The offer of "+listing.Name+" to "+to.Name+" is closed."))
	})
	return err
}

// changeOffer runs fn on a skill with an open offer, for someone on either side of it.
func (s *Service) changeOffer(ctx context.Context, actor authz.Actor, name string, fn func(*core.Change, *catalog.Listing, identity.Team) error) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.ReadCatalog, name, func(ch *core.Change, listing *catalog.Listing) error {
		offered := listing.OfferedTeamID
		if offered == nil || !s.Policy.Allows(actor, authz.Publish, authz.Team(*offered)) {
			if err := s.Authorize(actor, authz.Release, authz.Team(listing.TeamID)); err != nil {
				return err
			}
		}
		if offered == nil {
			return fault.New(fault.NotFound, "%s is not on offer to any team.", listing.Name)
		}
		to, err := identity.TeamByID(ch.Tx, *offered)
		if err != nil {
			return err
		}
		return fn(ch, listing, to)
	})
}

func offer(ch *core.Change, listing *catalog.Listing, to identity.Team) error {
	if err := to.CheckOpen(); err != nil {
		return err
	}
	if !listing.Public() {
		return fault.New(fault.Conflict, "%s cannot see %s until it is listed. An administrator can move it now.", to.Name, listing.Name).At("team")
	}
	if !listing.SeenBy(to.ID) {
		return fault.New(fault.Conflict, "%s cannot see %s. Make it visible to them first.", to.Name, listing.Name).At("team")
	}
	if err := listing.Offer(ch.Tx, &to.ID, ch.Now); err != nil {
		return err
	}
	event := audit.Event{Action: "skill.offer", TeamID: listing.TeamID, Target: listing.Name, After: audit.Fields{"team": to.Slug}}
	if err := ch.Audit(event); err != nil {
		return err
	}
	return ch.NotifyTeam(to.ID, authz.Publish, skillMessage(event, ch.Actor.Name+" offers "+listing.Name+" to "+to.Name+"."))
}

func handOver(ch *core.Change, listing *catalog.Listing, to identity.Team, email string) error {
	owner, err := identity.UserByEmail(ch.Tx, email)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	role, err := identity.RoleInTeam(ch.Tx, to.ID, owner.ID)
	if err != nil {
		return err
	}
	if role == "" && owner.ID != ch.Actor.UserID {
		return fault.Field("owner", "The owner must be one of the people of %s.", to.Name)
	}
	if err := cmp.Or(to.CheckOpen(), owner.CheckActive()); err != nil {
		return err
	}
	if to.ID != listing.TeamID {
		if err := checkClearance(ch, listing, to); err != nil {
			return err
		}
	}
	from, err := identity.TeamByID(ch.Tx, listing.TeamID)
	if err != nil {
		return err
	}
	former, err := identity.UserByID(ch.Tx, listing.OwnerID)
	if err != nil {
		return err
	}
	if err := listing.HandOver(ch.Tx, to.ID, owner.ID, ch.Now); err != nil {
		return err
	}
	event := audit.Event{
		Action: "skill.hand_over", TeamID: from.ID, Target: listing.Name,
		Before: audit.Fields{"team": from.Slug, "owner": former.Email}, After: audit.Fields{"team": to.Slug, "owner": owner.Email},
	}
	if err := ch.Audit(event); err != nil || former.ID == owner.ID {
		return err
	}
	return ch.Notify([]int64{former.ID, owner.ID}, skillMessage(event, listing.Name+" now belongs to "+owner.Name+" in "+to.Name+"."))
}

// checkClearance refuses a team that may not use the data of one of the skill's versions.
func checkClearance(ch *core.Change, listing *catalog.Listing, to identity.Team) error {
	access, err := authz.AccessOf(ch.Tx, to.ID)
	if err != nil {
		return err
	}
	for _, version := range listing.Versions {
		if class := string(version.Manifest.Security.Classification); access.Bars(class) {
			return authz.DataRefusal(listing.Name+" "+version.Version, class, to.Name).At("team")
		}
	}
	return nil
}

// skillMessage announces an event whose target is a skill's name.
func skillMessage(event audit.Event, title string) notify.Message {
	return notify.Message{Kind: event.Action, Title: title, Link: "/skills/" + event.Target}
}
