package invoking

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/subscription"
)

// chooser picks the version and the price of one caller's call.
type chooser struct {
	service *Service
	listing *catalog.Listing
	actor   authz.Actor
	teamID  int64
	// terms is nil when a team calls its own skill.
	terms *terms
}

func (c *chooser) choose(requested string) (target gateway.Target, err error) {
	asked := func(*catalog.Version) bool { return true }
	if requested != "" {
		versions, err := subscription.ParseRange("version", requested)
		if err != nil {
			return target, err
		}
		asked = func(v *catalog.Version) bool { return versions.Check(v.Number()) }
	}
	version := c.listing.Choose(func(v *catalog.Version) bool { return asked(v) && c.covers(v) && c.hasRole(v) }, rand.IntN(100))
	if version == nil {
		return target, c.whyNone(requested, asked)
	}
	if c.terms != nil {
		target.Price = c.terms.PriceOf(version.Manifest.Price, version.ReleasedAt, c.service.Clock.Now())
	}
	target.Runnable, err = c.service.runnable(version)
	return target, err
}

func (c *chooser) covers(v *catalog.Version) bool {
	return c.terms == nil || c.terms.versions.Check(v.Number())
}

func (c *chooser) hasRole(v *catalog.Version) bool {
	allowed := v.Manifest.Security.AllowedRoles
	if len(allowed) == 0 || c.terms == nil {
		return true
	}
	seat, _ := c.actor.SeatIn(c.teamID)
	return slices.Contains(allowed, seat.Role) || slices.Contains(allowed, c.actor.Role)
}

// whyNone names the first of the conditions that left no version.
func (c *chooser) whyNone(requested string, asked func(*catalog.Version) bool) error {
	name := c.listing.Name
	covered := func(v *catalog.Version) bool { return asked(v) && c.covers(v) }
	switch v := c.listing.Choose(covered, catalog.NoCanary); {
	case v != nil:
		return fault.New(fault.Forbidden, "%s %s is only for callers with one of these roles: %s.", name, v.Version, strings.Join(v.Manifest.Security.AllowedRoles, ", "))
	case !slices.ContainsFunc(c.listing.Versions, asked):
		return fault.New(fault.NotFound, "%s has no version %s. Its current version is %s.", name, requested, c.listing.Current().Version)
	case !slices.ContainsFunc(c.listing.Versions, covered):
		return fault.New(fault.NotSubscribed, "Your team's subscription covers %s %s, not %s.", name, c.terms.VersionRange, requested)
	}
	return fault.New(fault.VersionRetired, "That version of %s was withdrawn. Its successor is %s.", name, c.listing.Current().Version)
}

func (s *Service) runnable(v *catalog.Version) (*gateway.Runnable, error) {
	if ready, ok := s.runnables.GetIfPresent(v.ID); ok {
		return ready, nil
	}
	ready, err := gateway.Prepare(v.ID, gateway.Program{
		Manifest: v.Manifest, Digest: v.BundleDigest,
		Files: func(ctx context.Context) (bundle.Files, error) { return catalog.Files(s.DB.Read(ctx), v.BundleDigest) },
	})
	if err == nil {
		s.runnables.Set(v.ID, ready)
	}
	return ready, err
}
