package metering

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

func (f *fixture) atDesk(change func(*ledger.Desk) error) {
	require.NoError(f.t, f.db.Tx(f.t.Context(), func(tx db.Tx) error {
		desk, err := ledger.Lock(tx, f.clock, f.buyer, f.seller)
		if err != nil {
			return err
		}
		return change(desk)
	}))
}

// race makes 60 calls of a cent at once, on two replicas, and returns how many ran and a refusal.
func (f *fixture) race() (int64, *fault.Error) {
	var ran atomic.Int64
	var refusal atomic.Pointer[fault.Error]
	var calls sync.WaitGroup
	meters := []*Meter{f.Meter, f.replica()}
	for i := range 60 {
		calls.Go(func() {
			hold := f.call(money.Cent, "")
			hold.SubscriptionID = 7
			err := meters[i%2].Hold(f.t.Context(), hold)
			if err == nil {
				err = meters[i%2].Settle(f.t.Context(), ending(hold, gateway.Succeeded, money.Cent))
			}
			if err != nil {
				refusal.Store(fault.From(err))
			} else {
				ran.Add(1)
			}
		})
	}
	calls.Wait()
	return ran.Load(), refusal.Load()
}

func TestCapsHoldUnderRacingReplicasAndStartAfreshEachMonth(t *testing.T) {
	for limit, spender := range map[string]ledger.Spender{"agent_cap": {AgentID: 1}, "subscription_cap": {SubscriptionID: 7}} {
		f := newFixture(t)
		// One call has been charged and one is running when the cap is set.
		earlier := []*gateway.Hold{f.call(money.Cent, ""), f.call(money.Cent, "")}
		for _, hold := range earlier {
			hold.SubscriptionID = 7
			require.NoError(t, f.Hold(t.Context(), hold))
		}
		require.NoError(t, f.Settle(t.Context(), ending(earlier[0], gateway.Succeeded, money.Cent)))
		f.atDesk(func(d *ledger.Desk) error { return d.SetCap(f.buyer, spender, 10*money.Cent) })

		ran, refusal := f.race()
		require.EqualValues(t, 8, ran)
		require.Equal(t, limit, refusal.Details[0].Path)
		require.True(t, ledger.StoppedByCap(refusal))
		require.Contains(t, refusal.Message, "owners and maintainers can raise it, and it starts afresh on 1 April")

		require.NoError(t, f.Settle(t.Context(), ending(earlier[1], gateway.Failed, 0)))
		f.clock.Set(time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC))
		ran, _ = f.race()
		require.EqualValues(t, 10, ran)
	}
}

func TestCreditCarriesATeamPastZeroAndNoFurther(t *testing.T) {
	f := newFixture(t)
	f.atDesk(func(d *ledger.Desk) error {
		if err := d.Post(&ledger.Entry{Kind: ledger.KindDebit, Amount: 95 * money.Cent, Parties: ledger.Parties{TeamID: f.buyer}}); err != nil {
			return err
		}
		return d.SetCreditLimit(f.buyer, 20*money.Cent)
	})
	ran, refusal := f.race()
	require.EqualValues(t, 25, ran)
	require.Contains(t, refusal.Message, "the team's credit limit of 0.20 USD")
	require.False(t, ledger.StoppedByCap(refusal))
}

func TestACallThatSpansMidnightIsChargedToTheNewMonthAndItsAllowance(t *testing.T) {
	f := newFixture(t)
	f.atDesk(func(d *ledger.Desk) error {
		return d.SetAllowance(ledger.Allowance{TeamID: f.buyer, Amount: 5 * money.Unit, Expires: true}, 0)
	})
	midnight := time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)
	f.clock.Set(midnight.Add(-time.Second))
	hold := f.held(3*money.Unit, "")
	f.clock.Set(midnight.Add(time.Second))
	require.NoError(t, f.Settle(t.Context(), ending(hold, gateway.Succeeded, 3*money.Unit)))

	var months []string
	require.NoError(t, f.tx().Raw(`SELECT concat_ws(' ', month, kind, (funds - cost) / 1000000) FROM ledger_months ORDER BY 1`).Scan(&months).Error)
	require.Equal(t, []string{"2026-03-01 allowance 5", "2026-03-01 expiry -5", "2026-03-01 grant 1", "2026-04-01 allowance 5", "2026-04-01 charge -3"}, months)
}
