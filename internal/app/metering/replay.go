package metering

import (
	"bytes"
	"context"
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

const (
	firstPoll = 2 * time.Millisecond
	lastPoll  = 200 * time.Millisecond
	// A living server settles a call within moments of its deadline. Past this, a request that
	// waits for it is told that the outcome is unknown, and need not wait for the sweep.
	settleGrace = 5 * time.Second
)

// Replay implements gateway.Meter. It polls, because the first call may be on another replica.
func (m *Meter) Replay(ctx context.Context, teamID int64, key gateway.Key) (*gateway.Result, error) {
	for pause := firstPoll; ; pause = min(2*pause, lastPoll) {
		now := m.clock.Now()
		claim, sealed, err := calls.FindClaim(ctx, m.db, calls.NewKey(teamID, key.Value), now)
		switch {
		case err != nil || claim == nil:
			return nil, err
		case !bytes.Equal(claim.Fingerprint, key.Fingerprint[:]):
			return nil, fault.New(fault.Conflict, "This idempotency key was used in the last 24 hours with another "+
				"skill, version, input or user_id. Use a new key for a new request.")
		case sealed != nil && len(sealed) == 0:
			return nil, fault.New(fault.Conflict, "Call %s was made with this idempotency key, and its result has been erased. "+
				"Nothing ran or was charged now. To run it again, use a new key.", claim.CallID)
		case sealed != nil:
			result := &gateway.Result{Replayed: true}
			if err := calls.Unseal(m.keys, teamID, claim.CallID, sealed, result); err != nil {
				return nil, err
			}
			return result, nil
		case now.After(claim.Deadline.Add(settleGrace)):
			return m.orphaned(ctx, claim)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (m *Meter) orphaned(ctx context.Context, claim *calls.Claim) (*gateway.Result, error) {
	var ran struct{ Name, Version string }
	err := m.db.Read(ctx).Raw(`SELECT s.name, v.version FROM skill_versions v JOIN skills s ON s.id = v.skill_id
		WHERE v.id = ?`, claim.VersionID).Scan(&ran).Error
	if err != nil {
		return nil, err
	}
	return &gateway.Result{
		CallID: claim.CallID, TraceID: calls.DefaultTraceID(claim.CallID), Skill: ran.Name, Version: ran.Version,
		Outcome: gateway.Unknown, Err: neverReported(), Replayed: true,
		StartedAt: claim.StartedAt.UTC(), Duration: claim.Deadline.Sub(claim.StartedAt),
	}, nil
}
