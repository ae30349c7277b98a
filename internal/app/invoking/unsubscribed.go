package invoking

import (
	"slices"
	"strings"

	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/subscription"
)

func notSubscribed(listing *catalog.Listing) error {
	return fault.New(fault.NotSubscribed, "Your team does not subscribe to %s. One of its owners or maintainers can subscribe.", listing.Name)
}

// whyNotSubscribed explains what a team that expected to have a skill would not guess.
func whyNotSubscribed(tx db.Tx, teamID int64, listing *catalog.Listing) error {
	history, err := subscription.HistoryOf(tx, teamID, listing.ID)
	if err != nil {
		return err
	}
	if refused, is := history.Refusal(); is {
		return fault.New(fault.NotSubscribed, "%s", strings.TrimSpace("The owner of "+listing.Name+" "+string(refused.Status)+
			" your team's subscription. To ask again, subscribe with a reason. "+refused.Note))
	}
	if !listing.Public() {
		return notSubscribed(listing)
	}
	current := listing.Current().Manifest
	parents, err := subscription.ToCategory(tx, current.Category)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(parents, func(p subscription.Subscription) bool { return p.TeamID == teamID })
	if i < 0 || parents[i].Allows(current.Price) {
		return notSubscribed(listing)
	}
	return fault.New(fault.NotSubscribed, "A call to %s can cost %s, above the ceiling of %s on your team's subscription to %s. Raise the ceiling, or subscribe to the skill itself.",
		listing.Name, current.Price.Ceiling(), *parents[i].Ceiling, parents[i].CategoryName())
}
