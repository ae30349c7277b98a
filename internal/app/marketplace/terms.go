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
)

// Terms is a change to a subscription. A nil field stays as it is, and an empty Ceiling is none.
type Terms struct {
	Range, Ceiling *string
	// Agreed is needed if the new range is dearer.
	Agreed Agreed
	// Confirm is needed if a category's new ceiling drops skills.
	Confirm bool
}

// changeOwn runs fn on one of a team's open subscriptions. listing is nil for one to a category.
func (s *Service) changeOwn(ctx context.Context, actor authz.Actor, slug string, id int64, fn func(*core.Change, *subscription.Subscription, *catalog.Listing) error) error {
	return s.changeSubscriptions(ctx, actor, slug, func(ch *core.Change, team identity.Team) error {
		sub, err := subscription.OpenByID(ch.Tx, id)
		if err != nil {
			return err
		}
		if sub.TeamID != team.ID {
			return subscription.NotFound(id)
		}
		var listing *catalog.Listing
		if sub.Category == "" {
			if listing, err = catalog.FindByID(ch.Tx, sub.SkillID); err != nil {
				return err
			}
		}
		return fn(ch, new(sub.AsOf(ch.Now)), listing)
	})
}

// ChangeTerms changes a subscription's range, its ceiling, or both.
func (s *Service) ChangeTerms(ctx context.Context, actor authz.Actor, slug string, id int64, terms Terms) error {
	return s.changeOwn(ctx, actor, slug, id, func(ch *core.Change, sub *subscription.Subscription, listing *catalog.Listing) (err error) {
		event := audit.Event{Action: "subscription.change", TeamID: sub.TeamID, Before: termsFields(*sub)}
		if terms.Ceiling != nil {
			if sub.ParentID != nil {
				return fault.Field("price_ceiling", "This skill has the ceiling of the category that took it in. Change that, or subscribe to the skill directly.")
			}
			if sub.Ceiling, err = parseAmount("price_ceiling", *terms.Ceiling); err != nil {
				return err
			}
		}
		if listing == nil {
			event.Target, err = sub.CategoryName(), changeCategory(ch, sub, terms)
		} else {
			event.Target, err = listing.Name, changeSkillTerms(ch, sub, listing, terms)
		}
		if err != nil {
			return err
		}
		event.After = termsFields(*sub)
		return ch.Audit(event)
	})
}

func changeSkillTerms(ch *core.Change, sub *subscription.Subscription, listing *catalog.Listing, terms Terms) error {
	was, _ := serving(listing, *sub, ch.Now)
	is, old := was, *sub
	if terms.Range != nil && strings.TrimSpace(*terms.Range) != sub.VersionRange {
		offered, err := offer(listing, *terms.Range, ch.Now)
		if err != nil {
			return err
		}
		if err := checkData(ch, sub.TeamID, listing, offered); err != nil {
			return err
		}
		sub.VersionRange = offered.VersionRange
		if is, _ = serving(listing, *sub, ch.Now); is != was && offered.Price.Exceeds(sub.Price) {
			if err := terms.Agreed.check(listing.Name+" "+is.Version, offered.Price, true); err != nil {
				return err
			}
			sub.KeepPrice(offered)
		}
	}
	further := reachesFurther(listing, old, *sub, ch.Now)
	sub.Approved = sub.Approved && !further
	if err := sub.Save(ch.Tx); err != nil {
		return err
	}
	history, err := subscription.HistoryOf(ch.Tx, sub.TeamID, listing.ID)
	if err != nil {
		return err
	}
	switch err := follow(ch, listing, sub, history); {
	case err != nil:
		return err
	case !sub.Open():
		return fault.Field("range", "That range is outside the category that took %s in. Subscribe to it directly instead.", listing.Name)
	case (further || is != was && sensitive(is)) && sub.Status == subscription.Active && firstStatus(listing, *sub, history, ch.Now) == subscription.Pending:
		if err := askForApproval(ch, listing, sub); err != nil {
			return err
		}
	}
	return withinCeiling(*sub, listing.Name, sub.Price)
}

// AcceptPrice puts a higher price in force before its notice has run out.
func (s *Service) AcceptPrice(ctx context.Context, actor authz.Actor, slug string, id int64, agreed Agreed) error {
	return s.changeOwn(ctx, actor, slug, id, func(ch *core.Change, sub *subscription.Subscription, listing *catalog.Listing) error {
		if sub.NextPriceFrom == nil {
			return fault.New(fault.Conflict, "This subscription has no higher price to accept.")
		}
		if err := agreed.check(listing.Name, sub.NextPrice, false); err != nil {
			return err
		}
		if err := withinCeiling(*sub, listing.Name, sub.NextPrice); err != nil {
			return err
		}
		before := termsFields(*sub)
		sub.SetPrice(sub.NextPrice)
		if err := sub.Save(ch.Tx); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "subscription.accept_price", TeamID: sub.TeamID, Target: listing.Name, Before: before, After: termsFields(*sub)})
	})
}
