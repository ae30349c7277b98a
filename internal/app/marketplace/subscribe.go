package marketplace

import (
	"context"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/subscription"
	"skillyard/internal/toolset"
)

// Request asks for a subscription to a Skill or a Category. With no Range, it follows the major that is current now.
type Request struct {
	Skill, Category, Range, Reason string
	// Ceiling is the most that one call may ever cost, as a decimal. Empty is no ceiling.
	Ceiling string
	Agreed  Agreed
}

// Subscribe lets a team call a skill, or those of a category: at once, or after its owner's approval.
func (s *Service) Subscribe(ctx context.Context, actor authz.Actor, slug string, request Request) (sub subscription.Subscription, err error) {
	err = s.changeSubscriptions(ctx, actor, slug, func(ch *core.Change, team identity.Team) (err error) {
		switch named := strings.TrimSpace(request.Category) != ""; {
		case named && request.Skill != "":
			return fault.Field("category", "Name a skill or a category, not both.")
		case named:
			sub, err = subscribeToCategory(ch, team, request)
		case request.Skill == "":
			return fault.Field("skill", "Name a skill or a category.")
		default:
			sub, err = s.subscribeToSkill(ch, team, request)
		}
		return err
	})
	return sub, err
}

// changeSubscriptions holds the catalogue's lock, so that no release can slip in between reading
// a price and being among those who are told of the next.
func (s *Service) changeSubscriptions(ctx context.Context, actor authz.Actor, slug string, fn func(*core.Change, identity.Team) error) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageSubscriptions, slug)
	if err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		if err := identity.NeedOpen(ch.Tx, team.ID); err != nil {
			return err
		}
		return fn(ch, team)
	})
}

func (s *Service) subscribeToSkill(ch *core.Change, team identity.Team, request Request) (sub subscription.Subscription, err error) {
	listing, err := s.FindSkill(ch.Tx, ch.Actor, request.Skill)
	switch {
	case err != nil:
		return sub, err
	case !listing.Public():
		return sub, fault.New(fault.Conflict, "%s is not listed yet, so it takes no subscriptions.", listing.Name)
	case !listing.SeenBy(team.ID):
		return sub, fault.New(fault.NotFound, "%s is not visible to %s. Ask its owner to list that team.", listing.Name, team.Name)
	}
	if sub, err = offer(listing, request.Range, ch.Now); err != nil {
		return sub, err
	}
	if err := checkData(ch, team.ID, listing, sub); err != nil {
		return sub, err
	}
	if sub.Ceiling, err = parseAmount("price_ceiling", request.Ceiling); err != nil {
		return sub, err
	}
	history, err := subscription.HistoryOf(ch.Tx, team.ID, listing.ID)
	if err != nil {
		return sub, err
	}
	last := history.Last()
	if last.Open() && last.ParentID != nil {
		if err := replace(ch, listing, last, &sub); err != nil {
			return sub, err
		}
	}
	sub.TeamID, sub.Reason = team.ID, request.Reason
	sub.Status = firstStatus(listing, sub, history, ch.Now)
	if err := withinCeiling(sub, listing.Name, sub.Price); err != nil {
		return sub, err
	}
	if err := request.Agreed.check(listing.Name+" "+sub.VersionRange, sub.Price, false); err != nil {
		return sub, err
	}
	if err := subscription.Create(ch.Tx, &sub, ch.Now); err != nil {
		return sub, err
	}
	if err := auditCreation(ch, sub, listing.Name); err != nil {
		return sub, err
	}
	return sub, tellOwner(ch, listing, sub)
}

// replace ends what a category took in, and passes its approval, its price and its agents to a direct subscription.
func replace(ch *core.Change, listing *catalog.Listing, takenIn subscription.Subscription, direct *subscription.Subscription) error {
	direct.Approved = takenIn.Approved && !reachesFurther(listing, takenIn, *direct, ch.Now)
	was, _ := serving(listing, takenIn, ch.Now)
	if is, asked := serving(listing, *direct, ch.Now); is == was {
		direct.KeepPrice(takenIn.AsOf(ch.Now))
		direct.Reprice(asked, ch.Now)
	}
	if err := toolset.KeepSkill(ch.Tx, takenIn.TeamID, takenIn.RootID(), listing.ID); err != nil {
		return err
	}
	return takenIn.Move(ch.Tx, subscription.Ended, "A direct subscription took its place.", ch.Now)
}

func auditCreation(ch *core.Change, sub subscription.Subscription, target string) error {
	after := termsFields(sub)
	if sub.ParentID != nil {
		after["taken_in_by"] = *sub.ParentID
	}
	return ch.Audit(audit.Event{Action: "subscription.create", TeamID: sub.TeamID, Target: target, After: after})
}

func termsFields(sub subscription.Subscription) audit.Fields {
	return audit.Fields{"id": sub.ID, "range": sub.VersionRange, "status": sub.Status, "price": sub.Price, "price_ceiling": sub.Ceiling}
}
