package metering

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

func TestAKeyReplaysWhatMustNotRunAgain(t *testing.T) {
	f := newFixture(t)
	for outcome, replayed := range map[gateway.Outcome]bool{
		gateway.Succeeded: true, gateway.Refused: true, gateway.Unknown: true,
		gateway.Rejected: false, gateway.NotSent: false, gateway.Failed: false,
	} {
		h := f.held(price, string(outcome))
		first := ending(h, outcome, price)
		require.NoError(t, f.Settle(t.Context(), first))
		if !replayed {
			require.Nil(t, f.replay(h))
			f.settle(f.held(price, string(outcome)), gateway.Failed, 0)
			continue
		}
		first.Result.Replayed = true
		require.Equal(t, first.Result, f.replay(h))
		require.ErrorIs(t, f.Hold(t.Context(), f.call(price, string(outcome))), gateway.ErrKeyTaken)
	}
	f.requireSpent(price)
}

func TestAKeyBelongsToOneRequestOfOneTeam(t *testing.T) {
	f := newFixture(t)
	h := f.held(0, "order-1")
	_, err := f.Replay(t.Context(), f.buyer, gateway.Key{Value: "order-1"})
	require.True(t, fault.Is(err, fault.Conflict))

	other := f.call(0, "order-1")
	other.TeamID = f.seller
	require.Nil(t, f.replay(other))
	require.NoError(t, f.Hold(t.Context(), other))

	f.settle(h, gateway.Succeeded, 0)
	require.Zero(t, f.number(`SELECT count(*) FROM idempotency_keys WHERE position('order-1'::bytea IN hash) > 0`))
	require.Equal(t, 1, f.number(`SELECT count(*) FROM call_results WHERE position('secret'::bytea IN sealed) = 0`))
}

func TestOfTwoClaimsInOneGroupTheFirstWins(t *testing.T) {
	f := newFixture(t)
	answers := f.together(newHolding(f.call(price, "order-1")), newHolding(f.call(price, "order-1")))
	require.Equal(t, []error{nil, gateway.ErrKeyTaken}, answers)
	require.Equal(t, price, f.balance(f.buyer).Held)
}

func TestARacingRequestWaitsUntilTheFirstIsPastItsDeadline(t *testing.T) {
	f := newFixture(t)
	h := f.held(price, "order-1")
	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := f.Replay(impatient, f.buyer, *h.Key)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	f.clock.Advance(callTimeout + settleGrace + time.Second)
	orphan := f.replay(h)
	require.Equal(t, gateway.Unknown, orphan.Outcome)
	require.Equal(t, h.CallID, orphan.CallID)
}

func TestAKeyLastsADay(t *testing.T) {
	f := newFixture(t)
	reused, dropped := f.held(price, "reused"), f.held(price, "dropped")
	f.settle(reused, gateway.Succeeded, price)
	f.settle(dropped, gateway.Succeeded, price)
	f.clock.Advance(calls.KeyLifetime - time.Second)
	require.NoError(t, f.DeleteExpired(t.Context()))
	require.NotNil(t, f.replay(reused))

	f.clock.Advance(time.Second)
	require.Nil(t, f.replay(reused))
	again := f.held(price, "reused")
	f.settle(again, gateway.Succeeded, price)
	require.NoError(t, f.DeleteExpired(t.Context()))
	require.Equal(t, again.CallID, f.replay(again).CallID)
	require.Equal(t, 1, f.number(`SELECT count(*) FROM idempotency_keys`))
	require.Equal(t, 1, f.number(`SELECT count(*) FROM call_results`))
}
