package invoking

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/subscription"
)

// chooser is the gateway.Route of one caller to one skill.
type chooser struct {
	service *Service
	listing *catalog.Listing
	actor   authz.Actor
	teamID  int64
	// origin is nil unless the call is nested. It is then the access of the team that the first call came from.
	team, origin *authz.TeamAccess
	// terms is nil when a team calls its own skill.
	terms *terms
	// declared is nil unless the skill is called as a dependency. The declared range binds the version_policy's fallback too.
	declared *semver.Constraints
	// draw, from 0 to 99, decides once for the call whether a canary gets it.
	draw int
}

const inPlace = "It is the fallback of the version_policy. "

type filter = func(*catalog.Version) bool

func anyVersion(*catalog.Version) bool { return true }

// Environment implements gateway.Route.
func (c *chooser) Environment(ctx context.Context, m *manifest.Manifest) (*gateway.Environment, error) {
	return c.service.config.Environment(ctx, c.listing, m)
}

// Disabled implements gateway.Route.
func (c *chooser) Disabled(ctx context.Context, number string) error {
	now := *c
	var err error
	if now.listing, err = c.service.listing(ctx, c.listing.Name); err != nil {
		return err
	}
	if v := now.listing.Version(number); v != nil && v.Status != catalog.Draft && (v.Disabled || now.listing.Disabled) {
		return now.disabled(c.listing.Name + " " + number)
	}
	return nil
}

// Choose implements gateway.Route.
func (c *chooser) Choose(requested string) (target gateway.Target, err error) {
	now := c.service.Clock.Now()
	version, reason, err := c.version(requested, now)
	if err != nil {
		return target, err
	}
	target.Version, target.Reason, target.Shadow = version.Version, reason, c.shadowOf(version, now)
	if c.terms != nil {
		target.Price = c.terms.PriceOf(version.Manifest.Price, now)
	}
	if version.Status == catalog.Deprecated {
		target.Hints = []string{fmt.Sprintf("%s %s is deprecated and stops on %s.%s", c.listing.Name, version.Version,
			version.RetiresAt.UTC().Format(time.DateOnly), c.successorOf(version, now))}
	}
	if strings.HasPrefix(reason, inPlace) {
		target.Hints = append(target.Hints, "Version "+version.Version+" answered. "+reason)
	}
	target.Runnable, err = c.service.Runnable(version)
	return target, err
}

// version narrows the versions by the subscription and the caller's role, and then by the request
// or, if that names none, by the owner's version_policy. The reason is "" for the usual choice.
func (c *chooser) version(requested string, now time.Time) (version *catalog.Version, reason string, err error) {
	if requested == string(catalog.Draft) || len(c.listing.Versions) == 0 {
		version, err = c.draft(requested)
		return version, "The caller asked for the draft.", err
	}
	if c.listing.Disabled {
		return nil, "", c.disabled(c.listing.Name)
	}
	open := func(v *catalog.Version) bool {
		return c.covers(v) && c.declares(v) && c.mayUseData(v) && c.cleared(v) && c.affords(v, now) && c.hasRole(v) && v.Usable(now) && !v.Disabled
	}
	// The policy is that of the version that this caller would get if all were open to it.
	var policy manifest.VersionPolicy
	usual := c.listing.Choose(c.covers, catalog.NoCanary)
	if usual != nil {
		policy = usual.Manifest.VersionPolicy
	}
	asked, reason, err := narrow(requested, policy, usual)
	if err != nil {
		return nil, "", err
	}
	if version = c.listing.Choose(func(v *catalog.Version) bool { return asked(v) && open(v) }, c.draw); version == nil {
		refusal := c.whyNone(requested, asked, now)
		if version = c.listing.Version(policy.Fallback); version == nil || !open(version) || refusal.Code == fault.NotSubscribed ||
			requested != "" && refusal.Code == fault.NotFound {
			return nil, "", refusal
		}
		return version, inPlace + refusal.Message, nil
	}
	switch {
	case reason != "" || version == usual:
	case version.Rollout == catalog.Canary:
		reason = fmt.Sprintf("It is the canary, which takes %d%% of calls.", version.CanaryPercent)
	default:
		reason = "It is the highest version open to this caller. " + c.whyNone("", func(v *catalog.Version) bool { return v == usual }, now).Message
	}
	return version, reason, nil
}

func narrow(requested string, policy manifest.VersionPolicy, usual *catalog.Version) (asked filter, reason string, err error) {
	switch {
	case requested != "":
		reason = "The caller asked for " + requested + "."
	case policy.Range != "":
		requested, reason = policy.Range, "The version_policy keeps callers to "+policy.Range+"."
	case policy.Strategy == manifest.Exact:
		requested, reason = usual.Version, "The version_policy is exact, so no other version stands in."
	default:
		return anyVersion, "", nil
	}
	versions, err := subscription.ParseRange("version", requested)
	return func(v *catalog.Version) bool { return versions.Check(v.Number()) }, reason, err
}

// draft works while the skill is disabled, so that its team can try a fix.
func (c *chooser) draft(requested string) (*catalog.Version, error) {
	if c.terms != nil || c.listing.Draft == nil {
		return nil, fault.New(fault.NotFound, "Your team has no draft of %s.", c.listing.Name)
	}
	if requested != string(catalog.Draft) {
		return nil, fault.New(fault.NotFound, `%s has no published version. Send "version": "draft" to call its draft.`, c.listing.Name)
	}
	if !c.mayUseData(c.listing.Draft) {
		return nil, c.dataRefusal(c.listing.Draft)
	}
	return c.listing.Draft, nil
}

func (c *chooser) covers(v *catalog.Version) bool {
	return c.terms == nil || c.terms.versions.Check(v.Number())
}

func (c *chooser) declares(v *catalog.Version) bool {
	return c.declared == nil || c.declared.Check(v.Number())
}

// cleared keeps a subscription that began on open data from a later version with sensitive data.
func (c *chooser) cleared(v *catalog.Version) bool {
	return c.terms == nil || c.terms.Approved || !v.Manifest.Security.Classification.Sensitive()
}

// affords closes the dearer versions once notice has run out on a price above the ceiling.
func (c *chooser) affords(v *catalog.Version, now time.Time) bool {
	return c.terms == nil || !c.terms.Outpriced(now) || !v.Manifest.Price.Exceeds(c.terms.Price)
}
