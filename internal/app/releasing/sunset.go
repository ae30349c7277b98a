package releasing

import (
	"context"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
)

// Sunset is an old major's date, and who is still on it.
type Sunset struct {
	catalog.Sunset
	// Teams are those that called it in the last week, or whose subscription leads to it.
	Teams []query.VersionUser
}

// Sunset shows who is still on the major of a version.
func (s *Service) Sunset(ctx context.Context, actor authz.Actor, name, number string) (sunset Sunset, err error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.Release, name)
	if err != nil {
		return sunset, err
	}
	version, err := core.VersionOf(listing, number)
	if err != nil {
		return sunset, err
	}
	if sunset.Sunset, err = listing.SunsetOf(version); err != nil {
		return sunset, err
	}
	var versionIDs []int64
	for _, v := range listing.Versions {
		if v.Number().Major() == sunset.Major {
			versionIDs = append(versionIDs, v.ID)
		}
	}
	users, err := query.VersionUsers(tx, listing.ID, versionIDs, gateway.NewCallID(s.Clock.Now().AddDate(0, 0, -7)))
	sunset.Teams = slices.DeleteFunc(users, func(u query.VersionUser) bool {
		sub := subscription.Subscription{VersionRange: u.VersionRange}
		got := listing.Choose(func(v *catalog.Version) bool { return sub.Covers(v.Number()) }, catalog.NoCanary)
		return u.Calls == 0 && (got == nil || got.Number().Major() != sunset.Major)
	})
	return sunset, err
}
