package invoking

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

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
	now := c.service.Clock.Now()
	version, err := c.version(requested, now)
	if err != nil {
		return target, err
	}
	target.Version = version.Version
	if c.terms != nil {
		target.Price = c.terms.PriceOf(version.Manifest.Price, version.ReleasedAt, now)
	}
	if version.Status == catalog.Deprecated {
		target.Hints = []string{fmt.Sprintf("%s %s is deprecated and stops on %s.%s", c.listing.Name, version.Version,
			version.RetiresAt.UTC().Format(time.DateOnly), c.successorOf(version, now))}
	}
	target.Runnable, err = c.service.Runnable(version)
	return target, err
}

func (c *chooser) version(requested string, now time.Time) (*catalog.Version, error) {
	if requested == string(catalog.Draft) || len(c.listing.Versions) == 0 {
		if c.terms != nil || c.listing.Draft == nil {
			return nil, fault.New(fault.NotFound, "Your team has no draft of %s.", c.listing.Name)
		}
		if requested != string(catalog.Draft) {
			return nil, fault.New(fault.NotFound, `%s has no published version. Send "version": "draft" to call its draft.`, c.listing.Name)
		}
		return c.listing.Draft, nil
	}
	asked := func(*catalog.Version) bool { return true }
	if requested != "" {
		versions, err := subscription.ParseRange("version", requested)
		if err != nil {
			return nil, err
		}
		asked = func(v *catalog.Version) bool { return versions.Check(v.Number()) }
	}
	fits := func(v *catalog.Version) bool { return asked(v) && c.covers(v) && c.hasRole(v) && !v.Retired(now) }
	if version := c.listing.Choose(fits, rand.IntN(100)); version != nil {
		return version, nil
	}
	return nil, c.whyNone(requested, asked, now)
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
func (c *chooser) whyNone(requested string, asked func(*catalog.Version) bool, now time.Time) error {
	name, versions := c.listing.Name, c.listing.Versions
	covered := func(v *catalog.Version) bool { return asked(v) && c.covers(v) }
	if i := slices.IndexFunc(versions, func(v *catalog.Version) bool { return covered(v) && v.Usable(now) }); i >= 0 {
		return fault.New(fault.Forbidden, "%s %s is only for callers with one of these roles: %s.", name, versions[i].Version,
			strings.Join(versions[i].Manifest.Security.AllowedRoles, ", "))
	}
	if i := slices.IndexFunc(versions, covered); i >= 0 {
		return fault.New(fault.VersionRetired, "%s %s is retired.%s", name, versions[i].Version, c.successorOf(versions[i], now))
	}
	if slices.ContainsFunc(versions, asked) {
		return fault.New(fault.NotSubscribed, "Your team's subscription covers %s %s, not %s.", name, c.terms.VersionRange, requested)
	}
	return fault.New(fault.NotFound, "%s has no version %s. Its current version is %s.", name, requested, c.listing.Current().Version)
}

func (c *chooser) successorOf(v *catalog.Version, now time.Time) string {
	if successor := c.listing.SuccessorOf(v, now); successor != "" {
		return " Its successor is " + successor + "."
	}
	return " It has no successor."
}

// content tells one upload of a draft from the next.
type content struct {
	versionID int64
	digest    string
}

// Runnable makes a version ready to run.
func (s *Service) Runnable(v *catalog.Version) (*gateway.Runnable, error) {
	key := content{v.ID, v.BundleDigest}
	if ready, ok := s.runnables.GetIfPresent(key); ok {
		return ready, nil
	}
	ready, err := gateway.Prepare(v.ID, gateway.Program{
		Manifest: v.Manifest, Digest: v.BundleDigest,
		Files: func(ctx context.Context) (bundle.Files, error) { return catalog.Files(s.DB.Read(ctx), v.BundleDigest) },
	})
	if err == nil {
		s.runnables.Set(key, ready)
	}
	return ready, err
}
