// Package releasing is the use cases of watching a release: judging canaries, and showing owners how
// a canary, a shadow and an old major stand.
package releasing

import (
	"context"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/query"
	"skillyard/internal/rollout"
)

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{c} }

// Canary is a version on trial, and how it is doing.
type Canary struct {
	Version *catalog.Version
	// Rival is what it is compared with. It is nil if no version is live.
	Rival *catalog.Version
	// Since is when its present step began.
	Since time.Time
	rollout.Trial
}

// Event is a change in a version's share of calls.
type Event struct {
	catalog.ReleaseEvent
	Version string
}

// State is where a skill's releases stand.
type State struct {
	Canaries []Canary
	// Retreat is what a rollback would do, or nil.
	Retreat *catalog.Retreat
	Sunsets []catalog.Sunset
	// Events are those of the last EventDays, newest first.
	Events []Event
}

// EventDays is how far back State's events go.
const EventDays = 90

// State tells anyone who may see a skill where its releases stand.
func (s *Service) State(ctx context.Context, actor authz.Actor, name string) (state State, err error) {
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	listing, err := s.SkillFor(tx, actor, authz.ReadCatalog, name)
	if err != nil {
		return state, err
	}
	state.Sunsets = listing.Sunsets()
	if state.Canaries, err = canariesOf(tx, listing, now); err != nil {
		return state, err
	}
	if state.Retreat, err = publishing.RetreatFrom(tx, listing, listing.NextToRollBack(), now); err != nil {
		return state, err
	}
	numbers := map[int64]string{}
	for _, v := range listing.Versions {
		numbers[v.ID] = v.Version
	}
	events, err := catalog.ReleaseEvents(tx, listing.ID, now.AddDate(0, 0, -EventDays))
	for _, event := range slices.Backward(events) {
		state.Events = append(state.Events, Event{event, numbers[event.VersionID]})
	}
	return state, err
}

// canariesOf leaves out a canary that gets no calls because it is disabled or retired.
func canariesOf(tx db.Tx, listing *catalog.Listing, now time.Time) (canaries []Canary, err error) {
	for _, v := range listing.Versions {
		if v.Rollout != catalog.Canary || listing.Disabled || v.Disabled || v.Retired(now) {
			continue
		}
		canary, rivalID := Canary{Version: v, Rival: listing.Rival(v)}, v.ID
		if canary.Rival != nil {
			rivalID = canary.Rival.ID
		}
		if canary.Trial, canary.Since, err = query.CanaryTrial(tx, v.ID, rivalID, now); err != nil {
			return nil, err
		}
		canaries = append(canaries, canary)
	}
	return canaries, nil
}
