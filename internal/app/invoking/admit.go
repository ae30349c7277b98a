package invoking

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/subscription"
)

type teamAndSkill struct{ teamID, skillID int64 }

// terms is an active subscription, ready for use.
type terms struct {
	subscription.Subscription
	versions *semver.Constraints
}

// Admit checks the permission and the subscription for a call, without making it.
func (s *Service) Admit(ctx context.Context, actor authz.Actor, team, skill string) (*gateway.Access, error) {
	return s.admit(ctx, actor, team, skill, rand.IntN(100))
}

// Preview is the version and price that a call would get if it did not go to a canary.
func (s *Service) Preview(ctx context.Context, actor authz.Actor, team, skill, version string) (*gateway.Access, gateway.Target, error) {
	access, err := s.admit(ctx, actor, team, skill, catalog.NoCanary)
	if err != nil {
		return nil, gateway.Target{}, err
	}
	target, err := access.Choose(version)
	return access, target, err
}

func (s *Service) admit(ctx context.Context, actor authz.Actor, team, skill string, draw int) (*gateway.Access, error) {
	listing, err := s.listing(ctx, skill)
	if fault.Is(err, fault.NotFound) || err == nil && !s.MaySee(actor, listing) {
		return nil, s.config.NotFound(ctx, actor, skill)
	} else if err != nil {
		return nil, err
	}
	teamID, err := s.payingTeam(ctx, actor, team, listing)
	if err != nil {
		return nil, err
	}
	rule, err := s.Policy.Authorize(actor, authz.Call, authz.Team(teamID))
	if err != nil {
		return nil, err
	}
	if !listing.SeenBy(teamID) {
		return nil, fault.New(fault.NotFound, "%s is not visible to the team that would pay. Call it as another team.", listing.Name)
	}
	if err := s.checkLimit(ctx, actor, listing); err != nil {
		return nil, err
	}
	var subscriptionID int64
	choice := &chooser{service: s, listing: listing, actor: actor, teamID: teamID, draw: draw}
	if choice.team, err = s.accessOf(ctx, teamID); err != nil {
		return nil, err
	}
	if teamID == listing.TeamID {
		rule += "; own skill"
	} else {
		if choice.terms, err = s.termsOf(ctx, teamID, listing); err != nil {
			return nil, err
		}
		subscriptionID = choice.terms.RootID()
		rule += "; subscription " + strconv.FormatInt(subscriptionID, 10)
	}
	degraded, err := s.degradedVersion(ctx, listing.ID)
	if err != nil {
		return nil, err
	}
	return &gateway.Access{
		Parties: gateway.Parties{TeamID: teamID, AgentID: actor.AgentID, UserID: actor.UserID, SkillID: listing.ID, ProviderTeamID: listing.TeamID},
		Skill:   listing.Name, CallerID: actor.ID(), CallerName: actor.Name, SubscriptionID: subscriptionID, Rule: rule, Route: choice,
		Budget: gateway.Budget{Chars: actor.MaxResultChars, Items: actor.MaxResultItems}, Terminations: listing.Terminations, DegradedVersionID: degraded,
	}, nil
}

func (s *Service) listing(ctx context.Context, name string) (*catalog.Listing, error) {
	return s.listings.Get(name, func() (*catalog.Listing, error) { return catalog.Find(s.DB.Read(ctx), name) })
}

// payingTeam never guesses between two teams that would both be charged.
func (s *Service) payingTeam(ctx context.Context, actor authz.Actor, named string, listing *catalog.Listing) (int64, error) {
	if named != "" {
		team, err := s.TeamFor(ctx, actor, authz.Call, named)
		return team.ID, err
	}
	if actor.Program() {
		return actor.Teams[0].TeamID, nil
	}
	if _, own := actor.SeatIn(listing.TeamID); own && s.Policy.Allows(actor, authz.Call, authz.Team(listing.TeamID)) {
		return listing.TeamID, nil
	}
	var teamID int64
	var slugs []string
	refusal := notSubscribed(listing)
	seats, err := s.seatsToAsk(ctx, actor, listing)
	if err != nil {
		return 0, err
	}
	for _, seat := range seats {
		// A custom role may not call, and then its team is not among those that could pay.
		if len(actor.Teams) > 1 && !s.Policy.Allows(actor, authz.Call, authz.Team(seat.TeamID)) {
			continue
		}
		switch _, err := s.termsOf(ctx, seat.TeamID, listing); {
		case err == nil:
			teamID, slugs = seat.TeamID, append(slugs, seat.Slug)
		case !fault.Is(err, fault.NotSubscribed):
			return 0, err
		case len(actor.Teams) == 1:
			refusal = err
		}
	}
	switch {
	case len(slugs) == 1:
		return teamID, nil
	case len(slugs) > 1:
		return 0, fault.Field("team", "Several of your teams subscribe to %s. Name the one that pays in team: %s.", listing.Name, strings.Join(slugs, ", "))
	case s.Policy.Allows(actor, authz.Call, authz.Team(listing.TeamID)):
		return listing.TeamID, nil
	}
	if _, own := actor.SeatIn(listing.TeamID); own {
		return 0, s.Authorize(actor, authz.Call, authz.Team(listing.TeamID))
	}
	return 0, refusal
}

// seatsToAsk passes over a person's other teams, since each refusal costs queries and is not cached.
func (s *Service) seatsToAsk(ctx context.Context, actor authz.Actor, listing *catalog.Listing) ([]authz.Seat, error) {
	if len(actor.Teams) < 2 {
		return actor.Teams, nil
	}
	teamIDs, err := s.subscribers.Get(listing.ID, func() ([]int64, error) { return subscription.ActiveTeams(s.DB.Read(ctx), listing.ID) })
	return slices.DeleteFunc(slices.Clone(actor.Teams), func(seat authz.Seat) bool { return !slices.Contains(teamIDs, seat.TeamID) }), err
}

func (s *Service) termsOf(ctx context.Context, teamID int64, listing *catalog.Listing) (*terms, error) {
	return s.subscriptions.Get(teamAndSkill{teamID, listing.ID}, func() (*terms, error) {
		sub, err := subscription.FindOpen(s.DB.Read(ctx), teamID, listing.ID)
		switch {
		case fault.Is(err, fault.NotFound):
			return nil, whyNotSubscribed(s.DB.Read(ctx), teamID, listing)
		case err != nil:
			return nil, err
		case sub.Status == subscription.Pending:
			return nil, fault.New(fault.NotSubscribed, "Your team's subscription to %s waits for its owner's approval. The answer will come to its maintainers' inboxes.", listing.Name)
		}
		versions, err := subscription.ParseRange("range", sub.VersionRange)
		return &terms{sub, versions}, err
	})
}
