package marketplace

import (
	"maps"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/catalog"
	"skillyard/internal/subscription"
)

// Follow brings subscriptions in line with a skill that has just changed, under the catalogue's lock:
// who may keep one, who waits for approval, what each pays, and which categories take it in.
func Follow(ch *core.Change, listing *catalog.Listing) error {
	if !listing.Public() {
		return nil
	}
	histories, err := subscription.HistoriesWith(ch.Tx, listing.ID)
	if err != nil {
		return err
	}
	for _, teamID := range slices.Sorted(maps.Keys(histories)) {
		if history := histories[teamID]; history.Last().Open() {
			if err := follow(ch, listing, &history[len(history)-1], history); err != nil {
				return err
			}
		}
	}
	parents, err := subscription.ToCategory(ch.Tx, listing.Category)
	if err != nil {
		return err
	}
	for _, parent := range parents {
		if err := takeInLater(ch, parent, listing, histories[parent.TeamID]); err != nil {
			return err
		}
	}
	return nil
}

func follow(ch *core.Change, listing *catalog.Listing, sub *subscription.Subscription, history subscription.History) error {
	stable, asked := serving(listing, *sub, ch.Now)
	if why, err := whyItEnds(ch, listing, *sub, stable); err != nil {
		return err
	} else if why != "" {
		sub.Approved = sub.Approved && listing.SeenBy(sub.TeamID)
		return moveAndTell(ch, sub, listing.Name, subscription.Ended, "end", "has ended.", why)
	}
	if stable == nil {
		return nil
	}
	before := *sub
	if news := sub.Reprice(asked, ch.Now); *sub != before {
		if err := sub.Save(ch.Tx); err != nil {
			return err
		}
		if sub.TeamID == listing.TeamID {
			news = subscription.NoNews
		}
		if err := tellPrice(ch, listing.Name, *sub, news); err != nil {
			return err
		}
	}
	switch {
	case sub.Status == subscription.Pending && firstStatus(listing, *sub, history, ch.Now) == subscription.Active:
		return moveAndTell(ch, sub, listing.Name, subscription.Active, "activate", "is active.", "It no longer needs approval.")
	case unapprovedTakeIn(*sub) && (listing.ApproveSubscribers || sensitive(stable)):
		return askForApproval(ch, listing, sub)
	}
	return nil
}

// unapprovedTakeIn reports whether a team has a skill only because of its category, and so must
// wait if the skill comes to need approval.
func unapprovedTakeIn(sub subscription.Subscription) bool {
	return sub.Status == subscription.Active && sub.ParentID != nil && !sub.Approved
}

func askForApproval(ch *core.Change, listing *catalog.Listing, sub *subscription.Subscription) error {
	if err := moveAndTell(ch, sub, listing.Name, subscription.Pending, "suspend", "is paused.", "It now needs its owner's approval, which has been asked for."); err != nil {
		return err
	}
	return tellOwner(ch, listing, *sub)
}

func whyItEnds(ch *core.Change, listing *catalog.Listing, sub subscription.Subscription, stable *catalog.Version) (string, error) {
	switch {
	case !listing.SeenBy(sub.TeamID):
		return "The skill is no longer visible to your team.", nil
	case sub.ParentID == nil || stable == nil:
		return "", nil
	case sub.TeamID == listing.TeamID:
		return "The skill is now your team's own.", nil
	}
	parent, err := subscription.OpenByID(ch.Tx, *sub.ParentID)
	if err != nil || parent.Category == subscription.CategoryKey(stable.Manifest.Category) {
		return "", err
	}
	return "The skill has left the category " + parent.Category + ". Subscribe to it directly to keep calling it.", nil
}

func moveAndTell(ch *core.Change, sub *subscription.Subscription, name string, to subscription.Status, verb, outcome, why string) error {
	before := sub.Status
	if err := sub.Move(ch.Tx, to, why, ch.Now); err != nil {
		return err
	}
	if err := auditMove(ch, *sub, name, verb, before); err != nil {
		return err
	}
	return tellSubscriber(ch, *sub, "subscription."+verb, "Your team's subscription to "+name+" "+outcome+" "+why)
}
