package publishing

import (
	"fmt"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/notify"
	"skillyard/internal/subscription"
)

// reprice follows any change to which versions take calls. It moves each subscription to the price
// of the versions that now serve it, and gives notice of a rise.
func reprice(ch *core.Change, listing *catalog.Listing) error {
	subscribers, err := subscription.OpenTo(ch.Tx, listing.ID)
	if err != nil {
		return err
	}
	for _, sub := range subscribers {
		serves := func(v *catalog.Version) bool { return sub.Covers(v.Number()) && v.Usable(ch.Now) }
		stable, canary := listing.Choose(serves, catalog.NoCanary), listing.Choose(serves, 0)
		if stable == nil {
			continue
		}
		asked := stable.Manifest.Price
		if canary.Manifest.Price.Exceeds(asked) {
			asked = canary.Manifest.Price
		}
		noticed, err := sub.Reprice(ch.Tx, asked, ch.Now)
		if err != nil {
			return err
		}
		if !noticed {
			continue
		}
		title := fmt.Sprintf("The price of %s rises to %s per %s on %s.", listing.Name, asked.Each, asked.Noun(), sub.NextPriceFrom.UTC().Format(time.DateOnly))
		if err := ch.NotifyTeam(sub.TeamID, authz.ManageSubscriptions, notify.Message{Kind: "price.rise", Title: title, Link: "/skills/" + listing.Name}); err != nil {
			return err
		}
	}
	return nil
}
