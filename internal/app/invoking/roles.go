package invoking

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
)

func (s *Service) accessOf(ctx context.Context, teamID int64) (*authz.TeamAccess, error) {
	return s.teams.Get(teamID, func() (*authz.TeamAccess, error) {
		access, err := authz.AccessOf(s.DB.Read(ctx), teamID)
		return &access, err
	})
}

func (c *chooser) hasRole(v *catalog.Version) bool {
	allowed := v.Manifest.Security.AllowedRoles
	return len(allowed) == 0 || c.terms == nil || slices.ContainsFunc(allowed, func(role string) bool { return c.holds(role) != "" })
}

// holds says how the caller holds a role, or is "" if they do not.
func (c *chooser) holds(role string) string {
	is := func(held string) bool { return strings.EqualFold(held, role) }
	seat, _ := c.actor.SeatIn(c.teamID)
	switch {
	case is(seat.Role):
		return "their role in the team"
	case is(c.actor.Role):
		return "their organisation role"
	case slices.ContainsFunc(c.actor.Named, is):
		return "a named role of their own"
	case slices.ContainsFunc(c.team.Named, is):
		return "a named role of the team"
	}
	return ""
}

// mayUseData holds for a team's own skills too, and for the team that a nested call began with.
func (c *chooser) mayUseData(v *catalog.Version) bool {
	class := string(v.Manifest.Security.Classification)
	return !c.team.Bars(class) && (c.origin == nil || !c.origin.Bars(class))
}

func (c *chooser) dataRefusal(v *catalog.Version) *fault.Error {
	class, team := v.Manifest.Security.Classification, "your team"
	if !c.team.Bars(string(class)) {
		team = "the team that the call began with"
	}
	return authz.DataRefusal(c.listing.Name+" "+v.Version, string(class), team)
}
