package deferring

import (
	"cmp"
	"context"
	"time"

	"skillyard/internal/app/accounts"
	"skillyard/internal/app/core"
	"skillyard/internal/async"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
	"skillyard/internal/text"
)

const maxWaitsFor = 200

// plan fills in a turn and returns its one step: to take a callback's answer, to refuse a call that
// is no longer allowed, or to run it. Only the last begins the skill. A call that has ended has no step.
func (s *Service) plan(ctx context.Context, call async.Call, turn *gateway.Turn) (step func(context.Context) error, begins bool, err error) {
	payloads, err := async.PayloadsOf(s.DB.Read(ctx), call.ID)
	if err != nil || payloads.Sealed == nil {
		return nil, false, err
	}
	if err := s.unseal(requestPart, call.TeamID, call.ID, payloads.Sealed, &turn.Parked); err != nil {
		return nil, false, err
	}
	if err := s.applyRetention(ctx, turn); err != nil {
		return nil, false, err
	}
	now := s.Clock.Now()
	if call.Answered && turn.Runnable != nil {
		var answer Answer
		turn.Note(now, "The skill answered through its callback.")
		err := s.unseal(answerPart, call.TeamID, call.ID, payloads.Answer, &answer)
		return func(ctx context.Context) error { return s.gateway.Complete(ctx, turn, answer.reply()) }, false, err
	}
	access, err := s.readmit(ctx, call, turn)
	if refusal := fault.From(err); err != nil && (refusal.Code == fault.Internal || refusal.Code == fault.Unavailable) {
		return nil, false, err
	} else if err != nil {
		turn.Blameless = true
		turn.Note(now, "Not run: the call was no longer allowed when its turn came.")
		return func(ctx context.Context) error { return s.gateway.End(ctx, turn, cutOff(call), refusal) }, false, nil
	}
	turn.Access = access
	switch {
	case call.Lapses > 0:
		turn.Note(now, "Started again, because the server that ran it had stopped.")
	case !call.Begun:
		turn.Note(now, "Started after %s in the queue.", now.Sub(call.StartedAt).Round(time.Millisecond))
	}
	return func(ctx context.Context) error { return s.run(ctx, call, turn) }, true, nil
}

// cutOff is the outcome of a call that is ended from outside. One that never began may be made again with its key.
func cutOff(call async.Call) gateway.Outcome {
	if call.Begun {
		return gateway.Unknown
	}
	return gateway.Rejected
}

// applyRetention is for a call that ends after the job that removes old payloads has passed its place.
func (s *Service) applyRetention(ctx context.Context, turn *gateway.Turn) error {
	if turn.Runnable == nil {
		return nil
	}
	m := turn.Runnable.Manifest
	outlived, err := s.config.Outlived(ctx, m.Security.Classification, turn.Result.StartedAt.Add(-2*m.Limits.Timeout()))
	if outlived {
		turn.Removal = gateway.Expired
	}
	return err
}

func (s *Service) readmit(ctx context.Context, call async.Call, turn *gateway.Turn) (*gateway.Access, error) {
	tx := s.DB.Read(ctx)
	// Only at the start: a key that is rotated must not end the workflows that it began.
	if turn.CredentialID != 0 && !call.Begun {
		if works, err := identity.CredentialWorks(tx, turn.CredentialID, s.Clock.Now()); err != nil {
			return nil, err
		} else if !works {
			return nil, revoked()
		}
	}
	actor, err := callerOf(tx, call)
	if err != nil {
		return nil, err
	}
	team, err := identity.TeamByID(tx, call.TeamID)
	if err != nil {
		return nil, err
	}
	return s.config.Invoking.Readmit(ctx, actor, team.Slug, turn.Access.Skill, call.VersionID)
}

func revoked() error {
	return fault.New(fault.Unauthenticated, "The key or token that made this call was revoked, or expired, before the call's turn came.")
}

func callerOf(tx db.Tx, call async.Call) (authz.Actor, error) {
	if call.AgentID == 0 {
		return accounts.ActorOf(tx, call.UserID)
	}
	agent, err := identity.ActiveAgent(tx, call.TeamID, call.AgentID)
	if fault.Is(err, fault.NotFound) {
		return authz.Actor{}, revoked()
	} else if err != nil {
		return authz.Actor{}, err
	}
	return core.AgentActor(tx, agent)
}

func (s *Service) run(ctx context.Context, call async.Call, turn *gateway.Turn) error {
	pending, err := s.gateway.Resume(ctx, turn)
	if pending == nil {
		return err
	}
	m, now := turn.Runnable.Manifest, s.Clock.Now()
	wait := cmp.Or(pending.Wait, time.Duration(m.Limits.MaxPendingSec)*time.Second, usualWait)
	waitsFor := text.Clip(cmp.Or(pending.WaitsFor, "It waits for the skill to call back."), maxWaitsFor)
	turn.Note(now, "%s", waitsFor)
	sealed, err := s.seal(requestPart, call.TeamID, call.ID, turn.Parked)
	if err != nil {
		return err
	}
	call.Turn = turn.Number
	return call.Rest(s.DB.Read(context.WithoutCancel(ctx)), sealed, waitsFor, expiry(call, now, wait))
}
