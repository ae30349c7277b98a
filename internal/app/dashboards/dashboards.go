// Package dashboards is the use cases that show how skills are doing, to their owners and their subscribers.
package dashboards

import (
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/app/history"
	"skillyard/internal/app/monitoring"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	monitoring *monitoring.Service
	history    *history.Service
}

// New returns the use cases.
func New(c *core.Core, m *monitoring.Service, h *history.Service) *Service { return &Service{c, m, h} }

// seesAllCalls is true for the skill's own team and for those who oversee calls. Anyone else learns
// how well the skill does, and of their own teams' calls.
func (s *Service) seesAllCalls(actor authz.Actor, listing *catalog.Listing) bool {
	return s.Policy.Allows(actor, authz.ReadCalls, authz.Team(listing.TeamID))
}

// versionByID is nil for a draft, and for the calls that ended before they had a version.
func versionByID(listing *catalog.Listing, id int64) *catalog.Version {
	if i := slices.IndexFunc(listing.Versions, func(v *catalog.Version) bool { return v.ID == id }); i >= 0 {
		return listing.Versions[i]
	}
	return nil
}
