package metering

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

const (
	price      = 10 * money.Cent
	pastExpiry = callTimeout + ledger.HoldGrace + time.Second
)

func TestOnlyASuccessIsChargedAndNeverAboveItsHold(t *testing.T) {
	f := newFixture(t)
	h := f.held(3*price, "")
	require.Equal(t, ledger.Balance{Available: 7 * price, Held: 3 * price}, f.balance(f.buyer))
	require.Equal(t, price, f.settle(h, gateway.Succeeded, price))
	require.Equal(t, price, f.settle(f.held(price, ""), gateway.Succeeded, 5*price))
	require.Zero(t, f.settle(f.held(price, ""), gateway.Succeeded, -price))
	for _, outcome := range []gateway.Outcome{gateway.Rejected, gateway.Refused, gateway.NotSent, gateway.Failed, gateway.Unknown} {
		require.Zero(t, f.settle(f.held(price, ""), outcome, price))
	}
	f.requireSpent(2 * price)
	require.Equal(t, 8, f.number(`SELECT count(*) FROM calls`))
}

func TestARefusalSaysWhatIsMissingAndClaimsNoKey(t *testing.T) {
	f := newFixture(t)
	f.held(95*money.Cent, "")
	h := f.call(price, "order-1")
	err := f.Hold(t.Context(), h)
	require.True(t, fault.Is(err, fault.BudgetExceeded))
	require.EqualError(t, err, "This call needs 0.10 USD, but the team's budget has 0.05 USD available, "+
		"with 0.95 USD more held for running calls. Finance can grant more.")
	require.Nil(t, f.replay(h))
}

func TestPromise3_AHoldResolvesExactlyOnce(t *testing.T) {
	f := newFixture(t)
	meters := []*Meter{f.Meter, f.replica()}
	race := func(h *gateway.Hold, want money.Amount) {
		var group errgroup.Group
		settlements := make([]*gateway.Settlement, 8)
		for i := range settlements {
			settlements[i] = ending(h, gateway.Succeeded, price)
			group.Go(func() error { return meters[i%2].Settle(t.Context(), settlements[i]) })
			group.Go(func() error { return meters[i%2].Sweep(t.Context()) })
		}
		require.NoError(t, group.Wait())
		for _, s := range settlements {
			require.Equal(t, want, s.Result.Cost)
		}
	}
	race(f.held(2*price, "in time"), price)
	late := f.held(2*price, "late")
	f.clock.Advance(pastExpiry)
	race(late, 0)

	f.requireSpent(price)
	require.Equal(t, 2, f.number(`SELECT count(*) FROM calls WHERE outcome = 'succeeded'`))
}

func TestALateSettlementChargesNothingAndCorrectsTheRecord(t *testing.T) {
	f := newFixture(t)
	h := f.held(price, "order-1")
	f.clock.Advance(callTimeout + ledger.HoldGrace)
	require.NoError(t, f.Sweep(t.Context()))
	require.Equal(t, price, f.balance(f.buyer).Held)

	f.clock.Advance(time.Second)
	require.NoError(t, f.Sweep(t.Context()))
	f.requireSpent(0)
	require.Equal(t, 1, f.number(`SELECT count(*) FROM calls WHERE outcome = 'unknown' AND abandoned AND agent_id = 1`))
	require.Equal(t, gateway.Unknown, f.replay(h).Outcome)

	require.Zero(t, f.settle(h, gateway.Succeeded, price))
	f.requireSpent(0)
	require.Equal(t, 1, f.number(`SELECT count(*) FROM calls WHERE outcome = 'succeeded' AND NOT abandoned`))
	require.Equal(t, gateway.Succeeded, f.replay(h).Outcome)
	require.Zero(t, f.replay(h).Cost)
}

func TestASweepAndALateSettlementInOneGroupLeaveTheTrueRecord(t *testing.T) {
	f := newFixture(t)
	h := f.held(price, "")
	f.clock.Advance(pastExpiry)
	answers := f.together(abandoning{newHolding(h).hold}, newSettling(ending(h, gateway.Succeeded, price), f.keys))
	require.Equal(t, []error{nil, nil}, answers)
	f.requireSpent(0)
	require.Equal(t, 1, f.number(`SELECT count(*) FROM calls WHERE outcome = 'succeeded'`))
}

func TestACallerThatHangsUpStrandsNoHold(t *testing.T) {
	f := newFixture(t)
	ctx, hangUp := context.WithCancel(t.Context())
	h := f.call(price, "")
	answer := make(chan error)
	require.NoError(t, f.db.Tx(t.Context(), func(tx db.Tx) error {
		err := tx.Exec(`SELECT FROM accounts FOR UPDATE`).Error
		go func() { answer <- f.Hold(ctx, h) }()
		require.Eventually(t, func() bool {
			return f.number(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`) > 0
		}, time.Minute, 5*time.Millisecond)
		hangUp()
		return err
	}))
	require.NoError(t, <-answer)
	require.NoError(t, f.Settle(ctx, ending(h, gateway.Rejected, 0)))
	require.ErrorIs(t, f.Hold(ctx, f.call(price, "")), context.Canceled)
	f.requireSpent(0)
}

func TestAChargeFallsInTheMonthOfItsSettlement(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.tx().Exec(`UPDATE ledger_settings SET zone = 'Asia/Shanghai'`).Error)
	f.clock.Set(time.Date(2026, 3, 31, 15, 59, 59, 0, time.UTC))
	h := f.held(price, "")
	f.clock.Advance(time.Second)
	f.settle(h, gateway.Succeeded, price)
	require.Equal(t, 1, f.number(`SELECT count(*) FROM ledger_entries WHERE month = '2026-04-01' AND day = '2026-04-01'`))
}

func TestTextThatPostgreSQLRefusesIsStillRecorded(t *testing.T) {
	f := newFixture(t)
	s := ending(f.held(price, ""), gateway.Failed, 0)
	const bad = "a\x00\xff"
	s.Trace = gateway.Trace{Task: bad, EndUser: bad, Purpose: bad, ConsentID: bad, Log: bad}
	s.Result.TraceID, s.Result.AuthorizedBy = bad, bad
	s.Result.Err = fault.Refusal(bad, bad).At(bad)
	require.NoError(t, f.Settle(t.Context(), s))
	require.Equal(t, 1, f.number(`SELECT count(*) FROM calls WHERE trace::jsonb->>'log' = ?`, "a\uFFFD\uFFFD"))
	f.requireSpent(0)
}
