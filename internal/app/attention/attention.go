// Package attention finds the coming changes that a person's own teams must prepare for or answer.
package attention

import (
	"context"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
)

// inUse is how recently a team must have called a version to count as using it.
const inUse = 7 * 24 * time.Hour

// Service is the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{c} }

// Deprecations lists the versions that will stop and that the actor's teams call, or cannot leave
// within their subscription's range.
func (s *Service) Deprecations(ctx context.Context, actor authz.Actor) ([]query.Deprecation, error) {
	now := s.Clock.Now()
	found, err := query.Deprecations(s.DB.Read(ctx), s.ownTeams(actor, authz.ReadTeam), now.Add(-inUse), now)
	return slices.DeleteFunc(found, func(d query.Deprecation) bool {
		covered := func(version string) bool {
			number, err := semver.NewVersion(version)
			return err == nil && subscription.Subscription{VersionRange: d.VersionRange}.Covers(number)
		}
		stranded := covered(d.Version) && !slices.ContainsFunc(d.Staying, covered)
		return !d.Called && !stranded
	}), err
}

// PriceRises lists the higher prices that the actor may accept or walk away from.
func (s *Service) PriceRises(ctx context.Context, actor authz.Actor) ([]query.PriceRise, error) {
	return query.PriceRises(s.DB.Read(ctx), s.ownTeams(actor, authz.ManageSubscriptions), s.Clock.Now())
}

// Offers lists the skills that the actor may accept for a team.
func (s *Service) Offers(ctx context.Context, actor authz.Actor) ([]query.Offer, error) {
	return query.Offers(s.DB.Read(ctx), s.ownTeams(actor, authz.Publish))
}

// ownTeams leaves out the teams that an organisation role reaches: their affairs are their own people's.
func (s *Service) ownTeams(actor authz.Actor, action authz.Action) (scope authz.Scope) {
	for _, seat := range actor.Teams {
		if s.Policy.Allows(actor, action, authz.Team(seat.TeamID)) {
			scope.TeamIDs = append(scope.TeamIDs, seat.TeamID)
		}
	}
	return scope
}
