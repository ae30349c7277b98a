package demo

import (
	"context"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/gateway"
)

// purpose marks every call that the demo makes, made up or real.
const purpose = "Demo data"

// groupSize is how many calls are metered at once, so that they share commits. Their ledger entries
// all bear the time at which the last of them ended.
const groupSize = 256

// usage takes the story's calls through the real meter, without running their skills.
type usage struct {
	*story
	next     int
	recorded map[uuid.UUID]bool
	actors   map[*agent]authz.Actor
	samples  map[string][]sample
}

func newUsage(ctx context.Context, s *story) (*usage, error) {
	var ids []uuid.UUID
	err := s.app.DB.Read(ctx).Raw("SELECT id FROM calls").Scan(&ids).Error
	u := &usage{story: s, recorded: map[uuid.UUID]bool{}, actors: map[*agent]authz.Actor{}, samples: map[string][]sample{}}
	for _, id := range ids {
		u.recorded[id] = true
	}
	return u, err
}

// meterUntil meters the calls that begin before end, in groups that never span two billing days.
func (u *usage) meterUntil(ctx context.Context, end time.Time) error {
	for u.next < len(u.calls) && u.calls[u.next].startedAt.Before(end) {
		first := u.next
		day := u.settings.Day(u.calls[first].startedAt)
		for u.next < min(len(u.calls), first+groupSize) && u.calls[u.next].startedAt.Before(end) &&
			u.settings.Day(u.calls[u.next].startedAt).Equal(day) {
			u.next++
		}
		if err := u.meter(ctx, u.calls[first:u.next]); err != nil {
			return fmt.Errorf("meter the calls of %s: %w", day.Format(time.DateOnly), err)
		}
	}
	return nil
}

func (u *usage) meter(ctx context.Context, group []plannedCall) error {
	last := group[len(group)-1]
	u.clock.Set(last.startedAt.Add(last.duration))
	var settlements []*gateway.Settlement
	for _, c := range group {
		if u.recorded[c.id] {
			continue
		}
		settlement, err := u.settlement(ctx, c)
		if err != nil {
			return err
		}
		settlements = append(settlements, settlement)
	}
	var running errgroup.Group
	for _, settlement := range settlements {
		running.Go(func() error {
			if settlement.Hold != nil {
				if err := u.app.Meter.Hold(ctx, settlement.Hold); err != nil {
					return err
				}
			}
			return u.app.Monitoring.Wrap(u.app.Meter).Settle(ctx, settlement)
		})
	}
	if err := running.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// settlement gets a call's permission, version and price just as a real call does.
func (u *usage) settlement(ctx context.Context, c plannedCall) (_ *gateway.Settlement, err error) {
	if _, known := u.actors[c.agent]; !known {
		if u.actors[c.agent], err = c.agent.actor(u.app.DB.Read(ctx)); err != nil {
			return nil, err
		}
	}
	access, err := u.app.Invoking.Admit(ctx, u.actors[c.agent], "", c.skill)
	if err != nil {
		return nil, err
	}
	target, err := access.Choose(c.version)
	if err != nil {
		return nil, err
	}
	s := &gateway.Settlement{Parties: access.Parties, Result: &gateway.Result{
		CallID: c.id, TraceID: hex.EncodeToString(c.id[:]), Skill: c.skill, Version: target.Manifest.Version,
		Outcome: c.outcome, Err: c.err, StartedAt: c.startedAt, Duration: c.duration, AuthorizedBy: access.Rule,
	}}
	s.VersionID = target.VersionID
	if c.outcome == gateway.Succeeded {
		s.Result.Units, s.Result.Cost = target.Price.Charge(c.duration, &c.units)
		// Only a result's size is kept, and its schema is of a likely one.
		s.Result.Data = target.Manifest.OutputSchema
	}
	if ceiling := target.Price.Ceiling(); ceiling > 0 && c.outcome != gateway.Rejected && c.outcome != gateway.Cached {
		s.Hold = &gateway.Hold{CallID: c.id, Parties: s.Parties, SubscriptionID: access.SubscriptionID, Amount: ceiling, StartedAt: c.startedAt, Deadline: u.clock.Now()}
	}
	if c.outcome == gateway.FellBack {
		s.Cause = gateway.Cause{Outcome: gateway.Unknown, Err: timedOut()}
	}
	s.Trace = u.trace(c, s.Hold != nil)
	s.EndUser = calls.HashEndUser(s.TeamID, s.Trace.EndUser)
	s.Slow = c.duration > target.Manifest.SlowAfter()
	return s, nil
}
