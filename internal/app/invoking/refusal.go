package invoking

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"skillyard/internal/catalog"
	"skillyard/internal/fault"
)

// whyNone applies the conditions in turn, and names the one that leaves no version.
func (c *chooser) whyNone(requested string, asked filter, now time.Time) *fault.Error {
	name := c.listing.Name
	left := slices.Clone(c.listing.Versions)
	var best *catalog.Version
	leavesNone := func(keep filter) bool {
		best = left[0]
		left = slices.DeleteFunc(left, func(v *catalog.Version) bool { return !keep(v) })
		return len(left) == 0
	}
	switch {
	case leavesNone(asked):
		return fault.New(fault.NotFound, "%s has no version %s. Its current version is %s.", name, cmp.Or(requested, "in the range of its version_policy"), c.listing.Current().Version)
	case leavesNone(c.covers):
		return fault.New(fault.NotSubscribed, "Your team's subscription covers %s %s, not %s. One of its owners or maintainers can change the range.", name, c.terms.VersionRange, best.Version)
	case leavesNone(func(v *catalog.Version) bool { return v.Usable(now) }):
		return fault.New(fault.VersionRetired, "%s %s is retired.%s", name, best.Version, c.successorOf(best, now))
	case leavesNone(c.mayUseData):
		return c.dataRefusal(best)
	case leavesNone(c.cleared):
		return fault.New(fault.NotSubscribed, "%s %s has %s data, so its team must approve your subscription first. Ask its owner, who is named on its page.", name, best.Version, best.Manifest.Security.Classification)
	case leavesNone(func(v *catalog.Version) bool { return c.affords(v, now) }):
		return fault.New(fault.NotSubscribed, "The price of %s is now %s, above the ceiling of %s on your team's subscription. One of its owners or maintainers can raise the ceiling.",
			name, c.terms.NextPrice.Phrase(), *c.terms.Ceiling)
	case leavesNone(c.hasRole):
		return fault.New(fault.Forbidden, "%s %s is only for callers with one of these roles: %s.", name, best.Version, strings.Join(best.Manifest.Security.AllowedRoles, ", "))
	}
	return c.disabled(name + " " + left[0].Version)
}

func (c *chooser) disabled(what string) *fault.Error {
	if reason := c.listing.DisabledReason; c.listing.Disabled && reason != "" {
		return fault.New(fault.SkillDisabled, "%s has been disabled by its team: %s", what, reason)
	}
	return fault.New(fault.SkillDisabled, "%s has been disabled by its team.", what)
}

func (c *chooser) successorOf(v *catalog.Version, now time.Time) string {
	if successor := c.listing.SuccessorOf(v, now); successor != "" {
		return " Its successor is " + successor + "."
	}
	return " It has no successor."
}
