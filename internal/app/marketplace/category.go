package marketplace

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/subscription"
	"skillyard/internal/text"
)

const maxCategory = 100

func subscribeToCategory(ch *core.Change, team identity.Team, request Request) (parent subscription.Subscription, err error) {
	parent = subscription.Subscription{TeamID: team.ID, Status: subscription.Active, VersionRange: strings.TrimSpace(request.Range), Reason: request.Reason}
	if parent.Category, err = text.Required("category", subscription.CategoryKey(request.Category), maxCategory); err != nil {
		return parent, err
	}
	if request.Agreed.Each != "" {
		return parent, fault.Field("price", "A category has no one price. Set price_ceiling instead.")
	}
	if parent.VersionRange != "" {
		if _, err := subscription.ParseRange("range", parent.VersionRange); err != nil {
			return parent, err
		}
	}
	if parent.Ceiling, err = parseAmount("price_ceiling", request.Ceiling); err != nil {
		return parent, err
	}
	if err := subscription.Create(ch.Tx, &parent, ch.Now); err != nil {
		return parent, err
	}
	if err := takeInAll(ch, parent); err != nil {
		return parent, err
	}
	return parent, auditCreation(ch, parent, parent.CategoryName())
}

// takeInAll gives a subscription to a category each skill that it may have and lacks.
func takeInAll(ch *core.Change, parent subscription.Subscription) error {
	listings, err := catalog.InCategory(ch.Tx, parent.Category)
	if err != nil {
		return err
	}
	histories, err := subscription.HistoriesOf(ch.Tx, parent.TeamID)
	if err != nil {
		return err
	}
	for _, listing := range listings {
		history := histories[listing.ID]
		if _, err := takeIn(ch, parent, listing, history, earlierUnder(parent, history)); err != nil {
			return err
		}
	}
	return nil
}

// takeInLater is takeIn for a change that is not the subscriber's own, and so is news to it.
func takeInLater(ch *core.Change, parent subscription.Subscription, listing *catalog.Listing, history subscription.History) error {
	sub, err := takeIn(ch, parent, listing, history, earlierUnder(parent, history))
	if err != nil || sub == nil {
		return err
	}
	if err := auditCreation(ch, *sub, listing.Name); err != nil {
		return err
	}
	billing, err := ledger.ReadSettings(ch.Tx)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("Your team's subscription to %s took in %s (%s).", parent.CategoryName(), listing.Name, sub.Price.PhraseIn(billing.Currency))
	if sub.Status == subscription.Pending {
		title += " It waits for its owner's approval."
	}
	return tellSubscriber(ch, *sub, "subscription.take_in", title)
}

// earlierUnder finds the terms on which a skill was last in the category, so that leaving it and
// coming back is no way round a price notice.
func earlierUnder(parent subscription.Subscription, history subscription.History) *subscription.Subscription {
	if last := history.Last(); last.Status == subscription.Ended && last.RootID() == parent.ID {
		return &last
	}
	return nil
}

// takeIn makes the subscription that a category owes a skill, or returns nil.
func takeIn(ch *core.Change, parent subscription.Subscription, listing *catalog.Listing, history subscription.History, earlier *subscription.Subscription) (*subscription.Subscription, error) {
	if !lacks(parent, listing, history) {
		return nil, nil
	}
	team, err := authz.AccessOf(ch.Tx, parent.TeamID)
	if err != nil {
		return nil, err
	}
	sub, news, leftOut := consider(team, parent, listing, history, earlier, ch.Now)
	if leftOut != "" {
		return nil, nil
	}
	if err := subscription.Create(ch.Tx, &sub, ch.Now); err != nil {
		return nil, err
	}
	if sub.Status == subscription.Pending {
		if err := tellOwner(ch, listing, sub); err != nil {
			return nil, err
		}
	}
	return &sub, tellPrice(ch, listing.Name, sub, news)
}

// lacks reports whether the team sees a skill but neither owns nor subscribes to it.
func lacks(parent subscription.Subscription, listing *catalog.Listing, history subscription.History) bool {
	return listing.TeamID != parent.TeamID && listing.SeenBy(parent.TeamID) && !history.Last().Open()
}

// consider gives the terms on which a category would take a skill in, or why it is left out.
func consider(team authz.TeamAccess, parent subscription.Subscription, listing *catalog.Listing, history subscription.History, earlier *subscription.Subscription, now time.Time) (sub subscription.Subscription, news subscription.PriceNews, leftOut string) {
	if refused, is := history.Refusal(); is {
		return sub, news, "Its owner " + string(refused.Status) + " this team."
	}
	if history.RemovedFrom(parent.ID) {
		return sub, news, "This team removed it."
	}
	fits := func(sub subscription.Subscription) bool {
		stable, _ := serving(listing, sub, now)
		return stable != nil && subscription.CategoryKey(stable.Manifest.Category) == parent.Category
	}
	sub, err := offer(listing, parent.VersionRange, now)
	if err != nil || !fits(sub) {
		return sub, news, "It has no usable version in the range."
	}
	sub.TeamID, sub.ParentID, sub.Ceiling, sub.Reason = parent.TeamID, &parent.ID, parent.Ceiling, parent.Reason
	if earlier != nil && fits(*earlier) {
		sub.VersionRange, sub.Approved = earlier.VersionRange, earlier.Approved
		sub.KeepPrice(*earlier)
		_, asked := serving(listing, sub, now)
		news = sub.Reprice(asked, now)
	}
	if class := barredData(team, listing, sub, now); class != "" {
		return sub, news, "It has " + class + " data, which this team may not use."
	}
	if !sub.Allows(sub.Price) {
		return sub, news, "Its price is above the ceiling."
	}
	sub.Status = firstStatus(listing, sub, history, now)
	return sub, news, ""
}

// fallBackOnCategory lets a category take over a skill whose direct subscription was just cancelled.
func fallBackOnCategory(ch *core.Change, listing *catalog.Listing, cancelled subscription.Subscription) error {
	parents, err := subscription.ToCategory(ch.Tx, listing.Category)
	i := slices.IndexFunc(parents, func(p subscription.Subscription) bool { return p.TeamID == cancelled.TeamID })
	if err != nil || i < 0 {
		return err
	}
	history, err := subscription.HistoryOf(ch.Tx, cancelled.TeamID, listing.ID)
	if err != nil {
		return err
	}
	sub, err := takeIn(ch, parents[i], listing, history, new(cancelled.AsOf(ch.Now)))
	if err != nil || sub == nil {
		return err
	}
	return auditCreation(ch, *sub, listing.Name)
}
