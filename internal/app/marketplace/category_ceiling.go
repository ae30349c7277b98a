package marketplace

import (
	"fmt"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/subscription"
)

// maxNamed bounds the skills that a question names.
const maxNamed = 10

// changeCategory passes a new ceiling on: dearer skills drop out, and those now within it come in.
func changeCategory(ch *core.Change, parent *subscription.Subscription, terms Terms) error {
	if terms.Range != nil && strings.TrimSpace(*terms.Range) != parent.VersionRange {
		return fault.Field("range", "Each skill that a category took in keeps a range of its own. Change it there.")
	}
	if err := parent.Save(ch.Tx); err != nil {
		return err
	}
	takenIn, err := subscription.TakenInBy(ch.Tx, parent.ID)
	if err != nil {
		return err
	}
	var dropped []subscription.Subscription
	for _, sub := range takenIn {
		sub = sub.AsOf(ch.Now)
		if sub.Ceiling = parent.Ceiling; sub.Allows(sub.Price) {
			err = sub.Save(ch.Tx)
		} else {
			dropped = append(dropped, sub)
			err = sub.Move(ch.Tx, subscription.Ended, "Its price is above the category's new ceiling.", ch.Now)
		}
		if err != nil {
			return err
		}
	}
	if len(dropped) > 0 && !terms.Confirm {
		return askBeforeDropping(ch, dropped)
	}
	return takeInAll(ch, *parent)
}

func askBeforeDropping(ch *core.Change, dropped []subscription.Subscription) error {
	var names []string
	for _, sub := range dropped[:min(len(dropped), maxNamed)] {
		listing, err := catalog.FindByID(ch.Tx, sub.SkillID)
		if err != nil {
			return err
		}
		names = append(names, listing.Name)
	}
	list := strings.Join(names, ", ")
	if more := len(dropped) - len(names); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return unconfirmed("This ceiling stops your team's calls to " + list + ".")
}
