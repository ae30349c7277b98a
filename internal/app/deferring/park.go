package deferring

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/invoking"
	"skillyard/internal/async"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// maxQueued bounds one team's calls in the queue, since free calls are bounded by no budget.
const maxQueued = 20_000

// Park implements gateway.Parking.
func (s *Service) Park(ctx context.Context, access *gateway.Access, target gateway.Target, call *gateway.Parked, patience time.Duration) (*gateway.Result, error) {
	full, err := async.HasQueued(s.DB.Read(ctx), access.TeamID, maxQueued)
	if err != nil {
		return nil, err
	}
	if full {
		refusal := fault.New(fault.RateLimited, "Your team has %d calls in the queue, which is the limit. Try again when some have run, or cancel some.", maxQueued)
		refusal.RetryAfter = time.Minute
		return nil, refusal
	}
	call.CredentialID, call.Hold.Deadline = invoking.CredentialOf(access), call.Hold.StartedAt.Add(longestOpen+holdMargin)
	opening, err := s.openingOf(access, target, call)
	if err != nil {
		return nil, err
	}
	if err := s.config.Meter.Park(&call.Hold, opening, &call.Result); err != nil {
		return nil, err
	}
	// The call is accepted now. Whatever fails from here on, Tend makes up for.
	if patience > 0 {
		return s.await(ctx, call, patience), nil
	}
	s.report(opening.ID, s.dispatch(context.WithoutCancel(ctx), opening.ID))
	return &call.Result, nil
}

func (s *Service) openingOf(access *gateway.Access, target gateway.Target, call *gateway.Parked) (o *async.Opening, err error) {
	m, hold := target.Manifest, call.Hold
	o = &async.Opening{Call: async.Call{
		ID: hold.CallID, Parties: async.Parties(hold.Parties), TraceID: call.Result.TraceID, AuthorizedBy: access.Rule,
		EndUser: calls.HashEndUser(hold.TeamID, call.Request.EndUser).Bytes(), Terminations: access.Terminations,
		Repeatable: m.Limits.Idempotent || m.Durable(),
		StartedAt:  hold.StartedAt, ClosesAt: hold.StartedAt.Add(lifetime(m)),
	}}
	o.ExpiresAt = expiry(o.Call, hold.StartedAt, longestQueued)
	if m.Limits.MaxPendingSec > 0 {
		call.CallbackToken = callbackPrefix + rand.Text()
		o.CallbackHash = hashToken(call.CallbackToken)
	}
	if endpoint := call.Request.Webhook; endpoint != nil {
		if err := s.checkWebhook(endpoint); err != nil {
			return nil, err
		}
		if o.Webhook, err = s.seal(webhookPart, o.TeamID, o.ID, endpoint); err != nil {
			return nil, err
		}
	}
	o.Sealed, err = s.seal(requestPart, o.TeamID, o.ID, call)
	return o, err
}

const callbackPrefix = "syc_"

func hashToken(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// dispatch gives a call its job, if it needs one.
func (s *Service) dispatch(ctx context.Context, id uuid.UUID) error {
	return s.DB.Tx(ctx, func(tx db.Tx) error { return s.addJob(tx, id) })
}

func (s *Service) addJob(tx db.Tx, id uuid.UUID) error {
	if needed, err := async.ClaimJob(tx, id); err != nil || !needed {
		return err
	}
	return s.Queue.Add(tx, async.TurnJob{CallID: id})
}

// await starts a call here for a caller who is waiting, and gives its result as it stands when it
// ends, begins to wait, or has taken all of patience.
func (s *Service) await(ctx context.Context, call *gateway.Parked, patience time.Duration) *gateway.Result {
	id := call.Hold.CallID
	done, err := s.start(context.WithoutCancel(ctx), id, false)
	if err != nil {
		s.report(id, s.dispatch(context.WithoutCancel(ctx), id))
	}
	s.watch(ctx, id, done, patience, async.Waiting)
	if result, err := s.keptResult(ctx, call.Hold.TeamID, id); err == nil && result != nil {
		return result
	}
	return &call.Result
}

// keptResult is nil once the result has expired or been erased.
func (s *Service) keptResult(ctx context.Context, teamID int64, id uuid.UUID) (*gateway.Result, error) {
	sealed, err := calls.FindSealed(s.DB.Read(ctx), id, s.Clock.Now())
	if err != nil || len(sealed) == 0 {
		return nil, err
	}
	result := &gateway.Result{}
	return result, calls.Unseal(s.config.Keys, teamID, id, sealed, result)
}

func (s *Service) report(id uuid.UUID, err error) {
	if err != nil {
		s.Log.Warn("work on a pending call failed, and will be taken up again", "call", id, "error", err)
	}
}
