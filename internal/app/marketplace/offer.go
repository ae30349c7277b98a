package marketplace

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/subscription"
)

// serving gives the stable version that a subscription gets, or nil, and the price asked of it:
// that version's, or a dearer canary's.
func serving(listing *catalog.Listing, sub subscription.Subscription, now time.Time) (stable *catalog.Version, asked money.Price) {
	serves := func(v *catalog.Version) bool { return sub.Covers(v.Number()) && v.Usable(now) }
	if stable = listing.Choose(serves, catalog.NoCanary); stable == nil {
		return nil, asked
	}
	if canary := listing.Choose(serves, 0).Manifest.Price; canary.Exceeds(stable.Manifest.Price) {
		return stable, canary
	}
	return stable, stable.Manifest.Price
}

// offer works out the range and price that a new subscription gets. With no range, it follows the current major.
func offer(listing *catalog.Listing, versions string, now time.Time) (sub subscription.Subscription, err error) {
	sub = subscription.Subscription{SkillID: listing.ID, VersionRange: strings.TrimSpace(versions)}
	if sub.VersionRange == "" {
		sub.VersionRange = fmt.Sprintf("%d.x", listing.Current().Number().Major())
	}
	if _, err := subscription.ParseRange("range", sub.VersionRange); err != nil {
		return sub, err
	}
	stable, asked := serving(listing, sub, now)
	if stable == nil {
		return sub, fault.Field("range", "No usable version of %s is in the range %s. The current one is %s.", listing.Name, sub.VersionRange, listing.Current().Version)
	}
	sub.Price = stable.Manifest.Price
	sub.Reprice(asked, now)
	return sub, nil
}

func sensitive(v *catalog.Version) bool { return v.Manifest.Security.Classification.Sensitive() }

// reachesFurther reports whether a new range has a sensitive version that an approval of the old one did not cover.
func reachesFurther(listing *catalog.Listing, old, changed subscription.Subscription, now time.Time) bool {
	return slices.ContainsFunc(listing.Versions, func(v *catalog.Version) bool {
		return sensitive(v) && v.Usable(now) && changed.Covers(v.Number()) && !old.Covers(v.Number())
	})
}

// firstStatus is Pending if the subscription needs an approval that it does not have.
func firstStatus(listing *catalog.Listing, sub subscription.Subscription, history subscription.History, now time.Time) subscription.Status {
	_, refused := history.Refusal()
	// Any version in the range can be called by name, so the most sensitive one decides.
	guarded := slices.ContainsFunc(listing.Versions, func(v *catalog.Version) bool { return sensitive(v) && sub.Covers(v.Number()) && v.Usable(now) })
	if sub.Approved || sub.TeamID == listing.TeamID || !refused && !guarded && !listing.ApproveSubscribers {
		return subscription.Active
	}
	return subscription.Pending
}

// parseAmount reads an amount that may be left out, which gives nil.
func parseAmount(field, value string) (*money.Amount, error) {
	if value = strings.TrimSpace(value); value == "" {
		return nil, nil
	}
	amount, err := money.Parse(value)
	if err != nil {
		return nil, fault.Field(field, "The amount %v.", err)
	}
	if amount < 0 {
		return nil, fault.Field(field, "The amount cannot be below zero.")
	}
	return &amount, nil
}

// Agreed is the price that someone saw when they pressed a button, or the zero value if they named none.
type Agreed struct {
	// Each is a decimal. With no Unit, it alone is compared.
	Each     string
	Unit     string
	MaxUnits int64
}

// UnagreedError is the cause of a refusal of a price that is above the one agreed.
type UnagreedError struct{ Price money.Price }

func (e *UnagreedError) Error() string { return "the price is " + e.Price.Phrase() }

// check refuses a price above the agreed one. If none was named, any will do unless one is required.
func (a Agreed) check(what string, price money.Price, required bool) error {
	each, err := parseAmount("price", a.Each)
	switch {
	case err != nil:
		return err
	case each == nil && !required,
		each != nil && a.Unit == "" && price.Each <= *each,
		each != nil && !price.Exceeds(money.Price{Unit: a.Unit, Each: *each, MaxUnits: a.MaxUnits}):
		return nil
	}
	return fault.New(fault.Conflict, "%s costs %s, which is more than you agreed to. Send this again with that price to accept it.", what, price.Phrase()).Because(&UnagreedError{price})
}

func withinCeiling(sub subscription.Subscription, name string, price money.Price) error {
	if sub.Allows(price) {
		return nil
	}
	return fault.Field("price_ceiling", "A call to %s can cost %s, which is above the ceiling of %s. Raise the ceiling to at least that.", name, price.Ceiling(), *sub.Ceiling)
}
