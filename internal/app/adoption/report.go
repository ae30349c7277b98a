package adoption

import (
	"context"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/health"
	"skillyard/internal/outside"
)

// Report counts a batch whole or not at all. An agent need not name its team.
// Like a call, a report is no change of anyone's settings, and so has no audit entry.
func (s *Service) Report(ctx context.Context, actor authz.Actor, team string, batch outside.Batch) (repeated bool, err error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReportUsage, team)
	if err != nil {
		return false, err
	}
	if len(scope.TeamIDs) != 1 {
		return false, fault.Field("team", "Name the team whose tools these are.")
	}
	now := s.Clock.Now()
	if err := batch.Check(now); err != nil {
		return false, err
	}
	days := rollUp(batch.Uses, now)
	err = s.DB.Tx(ctx, func(tx db.Tx) (err error) {
		repeated, err = outside.Count(tx, scope.TeamIDs[0], actor.ID(), batch, days, now)
		return err
	})
	return repeated, err
}

// rollUp measures uses as a skill's calls are measured, so that the two compare.
func rollUp(uses []outside.Use, now time.Time) (days []outside.Day) {
	type toolDay struct {
		key string
		at  time.Time
	}
	places, measures := map[toolDay]int{}, []health.Measure{}
	for _, use := range uses {
		if use.At.IsZero() || use.At.After(now) {
			use.At = now
		}
		id := toolDay{outside.Key(use.Tool), Window.Grain.Start(use.At)}
		if _, seen := places[id]; !seen {
			places[id] = len(days)
			days, measures = append(days, outside.Day{Key: id.key, Name: use.Tool, At: id.at}), append(measures, health.Measure{})
		}
		// A Took of zero would mean that it never ran.
		seen := health.Observation{Took: max(time.Duration(use.DurationMS*float64(time.Millisecond)), 1)}
		if use.Failed {
			seen.Class = health.Error
		}
		day, measure := &days[places[id]], &measures[places[id]]
		measure.Observe(seen)
		day.Calls, day.Errors, day.Latency = measure.Calls, measure.Errors, measure.Latency
		if use.At.After(day.LastAt) {
			day.LastAt = use.At.UTC()
		}
	}
	return days
}

// DeleteOld removes the reported uses that have left the Window.
func (s *Service) DeleteOld(ctx context.Context) error {
	now := s.Clock.Now()
	return outside.DeleteOld(s.DB.Read(ctx), Window.Since(now), now)
}
