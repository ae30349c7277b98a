package closing_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/closing"
	"skillyard/internal/app/core"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

func TestAMonthIsDraftedAndClosesByItselfAfterThreeDays(t *testing.T) {
	f := newFixture(t)
	f.grant(buyer, money.Unit)
	f.call(buyer, seller, money.Cent)
	f.advance()
	require.Equal(t, ledger.Provisional, f.statement(buyer, "2026-03").Status)
	requireFault(t, f.close("2026-03"), fault.Conflict, "not over yet")

	f.moveTo(time.April, 1, 0)
	f.advance()
	f.clock.Advance(closing.ReviewTime - time.Second)
	f.advance()
	require.Equal(t, ledger.Draft, f.statement(buyer, "2026-03").Status)
	f.clock.Advance(time.Second)
	f.advance()
	require.Equal(t, "S-000001", f.statement(buyer, "2026-03").Reference())
	requireFault(t, f.close("2026-03"), fault.Conflict, "already closed")
	require.Equal(t, []string{
		"1 The statements for March 2026 are ready for review. They close by themselves on April 4 at 00:00 CEST.",
		"2 The statement of Buyer for March 2026 is final: S-000001",
		"3 The statement of Seller for March 2026 is final: S-000002",
	}, f.column(`SELECT user_id || ' ' || title FROM notifications WHERE title LIKE 'The statement%' ORDER BY id`))
	f.requireSound()
}

func TestMissedClosesAreCaughtUpAndEachOpensWhereTheLastClosed(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.DB.Tx(t.Context(), func(tx db.Tx) error {
		desk, err := ledger.Lock(tx, f.clock, buyer)
		require.NoError(t, err)
		return desk.SetAllowance(ledger.Allowance{TeamID: buyer, Amount: money.Unit, Expires: true}, 0)
	}))
	f.grant(buyer, 5*money.Unit+5000)
	f.call(buyer, seller, 25*money.Cent)
	f.moveTo(time.June, 20, 9)
	f.advance()
	requireFault(t, f.close("2026-04"), fault.Conflict, "Close March 2026 first")
	requireFault(t, f.close("2026-02"), fault.NotFound, "begin with March 2026")
	f.clock.Advance(closing.ReviewTime)
	f.advance()

	march := f.statement(buyer, "2026-03")
	require.Equal(t, []string{"Monthly allowance 1.00", "Grants 5.005", "Unused allowance expired -0.75"}, linesOf(march.Funds))
	for month, number := range map[string]int64{"2026-04": 4, "2026-05": 7} {
		s := f.statement(buyer, month)
		require.Equal(t, number, s.Number)
		require.Equal(t, []string{"Monthly allowance 1.00", "Unused allowance expired -1.00"}, linesOf(s.Funds))
		require.Equal(t, []ledger.Figure{march.Closing, march.Closing}, []ledger.Figure{s.Opening, s.Closing})
	}
	require.Equal(t, ledger.Figure{Exact: 5*money.Unit + 5000, Rounded: 501 * money.Cent}, f.statement(buyer, "2026-06").Opening)
	f.requireSound()
}

func TestACallOverMidnightIsInOneMonth(t *testing.T) {
	f := newFixture(t)
	f.grant(buyer, money.Unit)
	f.moveTo(time.April, 1, 0)
	f.clock.Advance(-time.Second)
	hold, err := f.begin(buyer, seller, 3*money.Cent)
	require.NoError(t, err)
	f.call(buyer, seller, money.Cent)
	require.NoError(t, f.close("2026-03"), "a running call does not hold up the close")
	require.NoError(t, f.settle(hold, 2*money.Cent))
	require.Equal(t, []string{"seller-skill 0.01"}, linesOf(f.statement(buyer, "2026-03").Costs))
	require.Equal(t, []string{"seller-skill 0.02"}, linesOf(f.statement(buyer, "2026-04").Costs))
	f.requireSound()
}

func TestAClosedStatementNeverChangesAndALateCorrectionNamesIt(t *testing.T) {
	f := newFixture(t)
	f.grant(buyer, money.Unit)
	early, late := f.call(buyer, seller, money.Cent), f.call(buyer, seller, 2*money.Cent)
	correct := func(call string) {
		_, err := f.RefundCall(t.Context(), finance, call, because)
		require.NoError(t, err)
		_, err = f.Adjust(t.Context(), finance, "buyer", closing.AdjustmentForm{Why: because, Direction: "up", Amount: "0.10", Month: "2026-03"})
		require.NoError(t, err)
	}
	f.moveTo(time.April, 2, 9)
	correct(early)
	draft := f.statement(buyer, "2026-03")
	require.Equal(t, []string{"seller-skill 0.03", "Refunds: seller-skill -0.01", "Adjustments up 0.10"}, linesOf(draft.Costs))
	require.NoError(t, f.close("2026-03"))
	closed := f.statement(buyer, "2026-03")
	require.Equal(t, draft.Figures, closed.Figures)

	correct(late)
	f.exec(`UPDATE teams SET name = 'Renamed'; INSERT INTO cost_centres VALUES (1, '2026-03-01', 'Backdated')`)
	require.Equal(t, closed, f.statement(buyer, "2026-03"))
	require.Equal(t, []string{"Refunds: seller-skill, for March 2026 -0.02", "Adjustments up, for March 2026 0.10"}, linesOf(f.statement(buyer, "2026-04").Costs))
	require.Equal(t, []string{"Refunds: seller-skill, for March 2026 -0.02"}, linesOf(f.statement(seller, "2026-04").Earnings))
	for _, change := range []string{`UPDATE statements SET figures = '[]'`, `DELETE FROM statements`, `TRUNCATE statements`} {
		require.ErrorContains(t, f.tx().Exec(change).Error, "its rows never change")
	}
	f.requireSound()
}

func TestACloseThatFailsLeavesADraftAndNoGap(t *testing.T) {
	f := newFixture(t)
	f.grant(buyer, money.Unit)
	failure := errors.New("cut off")
	f.AfterClose(func(*core.Change, ledger.Month) error { return failure })
	f.moveTo(time.April, 2, 9)
	require.ErrorIs(t, f.close("2026-03"), failure)
	require.Equal(t, ledger.Draft, f.statement(buyer, "2026-03").Status)
	failure = nil
	require.NoError(t, f.close("2026-03"))
	require.Equal(t, []string{"1", "2", "3"}, f.column(`SELECT number::text FROM statements ORDER BY 1`))
}
