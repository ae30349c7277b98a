package marketplace

import (
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/subscription"
)

// barredData is the classification of the version that a subscription would get, if the team may not use that.
func barredData(team authz.TeamAccess, listing *catalog.Listing, sub subscription.Subscription, now time.Time) string {
	if stable, _ := serving(listing, sub, now); stable != nil && team.Bars(string(stable.Manifest.Security.Classification)) {
		return string(stable.Manifest.Security.Classification)
	}
	return ""
}

func checkData(ch *core.Change, teamID int64, listing *catalog.Listing, sub subscription.Subscription) error {
	team, err := authz.AccessOf(ch.Tx, teamID)
	if class := barredData(team, listing, sub, ch.Now); class != "" {
		return authz.DataRefusal(listing.Name, class, "this team")
	}
	return err
}

// TakeInFor gives a team's subscriptions to categories the skills that it may now have. Hold the catalogue's lock.
func TakeInFor(ch *core.Change, teamID int64) error {
	categories, err := subscription.CategoriesOf(ch.Tx, teamID)
	if err != nil {
		return err
	}
	for _, category := range categories {
		parents, err := subscription.ToCategory(ch.Tx, category)
		for _, parent := range parents {
			if err == nil && parent.TeamID == teamID {
				err = takeInAll(ch, parent)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
