package marketplace

import (
	"fmt"
	"strings"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/notify"
	"skillyard/internal/subscription"
)

// tellOwner announces a new subscriber, or a request.
func tellOwner(ch *core.Change, listing *catalog.Listing, sub subscription.Subscription) error {
	team, err := identity.TeamByID(ch.Tx, sub.TeamID)
	if err != nil {
		return err
	}
	title := team.Name + " subscribed to " + listing.Name + "."
	if sub.Status == subscription.Pending {
		title = team.Name + " asks to subscribe to " + listing.Name + "."
	}
	// A request that a category makes is news even to the person whose release caused it.
	if sub.ParentID != nil {
		ch = new(*ch)
		ch.Actor = authz.System()
	}
	return ch.NotifyTeam(listing.TeamID, authz.ManageSubscribers, notify.Message{Kind: "subscription.create", Title: title, Link: "/skills/" + listing.Name + "/subscribers"})
}

// tellSubscriber links to the subscription's own page, which the team can open even if it no longer sees the skill.
func tellSubscriber(ch *core.Change, sub subscription.Subscription, kind, title string) error {
	team, err := identity.TeamByID(ch.Tx, sub.TeamID)
	if err != nil {
		return err
	}
	link := fmt.Sprintf("/teams/%s/subscriptions/%d", team.Slug, sub.ID)
	return ch.NotifyTeam(sub.TeamID, authz.ManageSubscriptions, notify.Message{Kind: kind, Title: strings.TrimSpace(title), Link: link})
}

func tellPrice(ch *core.Change, name string, sub subscription.Subscription, news subscription.PriceNews) error {
	if news == subscription.NoNews {
		return nil
	}
	billing, err := ledger.ReadSettings(ch.Tx)
	if err != nil {
		return err
	}
	switch news {
	case subscription.Fell:
		return tellSubscriber(ch, sub, "price.fall", fmt.Sprintf("The price of %s is down: it is now %s.", name, sub.Price.PhraseIn(billing.Currency)))
	case subscription.RiseWithdrawn:
		return tellSubscriber(ch, sub, "price.fall", fmt.Sprintf("The rise in the price of %s is withdrawn. It stays %s.", name, sub.Price.PhraseIn(billing.Currency)))
	case subscription.RiseNoticed, subscription.RiseLessened:
		title := fmt.Sprintf("The price of %s rises to %s on %s.", name, sub.NextPrice.PhraseIn(billing.Currency), sub.NextPriceFrom.UTC().Format(time.DateOnly))
		if !sub.Allows(sub.NextPrice) {
			title += fmt.Sprintf(" That passes your ceiling of %s %s: raise it, or calls at that price stop then.", *sub.Ceiling, billing.Currency)
		}
		return tellSubscriber(ch, sub, "price.rise", title)
	case subscription.NoNews:
	}
	return nil
}
