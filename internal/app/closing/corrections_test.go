package closing_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/closing"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

var allOfMarch = closing.SpanForm{Skill: "seller-skill", Since: "2026-03-01", Until: "2026-04-01"}

func TestRacingRefundsGiveACallBackOnce(t *testing.T) {
	f := newFixture(t)
	f.grant(buyer, money.Unit)
	call := f.call(buyer, seller, 7)
	for _, err := range race(6, func(i int) (err error) {
		if i%2 == 0 {
			_, err = f.RefundSpan(t.Context(), finance, allOfMarch, because)
		} else {
			_, err = f.RefundCall(t.Context(), finance, call, because)
		}
		return err
	}) {
		if err != nil {
			requireFault(t, err, fault.Conflict, "refunded already")
		}
	}
	require.Equal(t, ledger.Balance{Available: money.Unit}, f.balance(buyer))
	require.Zero(t, f.balance(seller))
	require.Equal(t, []string{
		"2 Buyer gets 0.000007 EUR back for a call to seller-skill: Wrong answers",
		"3 Seller earns 0.000007 EUR less, by a refund of a call to seller-skill: Wrong answers",
	}, f.column(`SELECT user_id || ' ' || title FROM notifications ORDER BY id`))
	f.requireSound()
}

func TestAKeyMakesOneCorrectionOfManyClicks(t *testing.T) {
	f := newFixture(t)
	f.grant(buyer, money.Unit)
	call := f.call(buyer, seller, money.Cent)
	f.call(buyer, seller, 2*money.Cent)
	keyed := func(key string) closing.Why { return closing.Why{Reason: "Outage", IdempotencyKey: key} }
	adjust := func(amount string) error {
		_, err := f.Adjust(t.Context(), finance, "buyer", closing.AdjustmentForm{Why: keyed("c"), Direction: "up", Amount: amount})
		return err
	}
	for _, click := range []func(int) error{
		func(int) error { _, err := f.RefundCall(t.Context(), finance, call, keyed("a")); return err },
		func(int) error { _, err := f.RefundSpan(t.Context(), finance, allOfMarch, keyed("b")); return err },
		func(int) error { return adjust("0.25") },
	} {
		require.NoError(t, errors.Join(race(4, click)...))
		f.clock.Advance(time.Minute)
		require.NoError(t, click(0))
	}
	requireFault(t, adjust("0.26"), fault.Conflict, "different correction")
	require.Equal(t, []string{"call_refund", "span_refund", "adjustment"}, f.column(`SELECT kind FROM corrections ORDER BY id`))
	require.Equal(t, []string{"billing.refund", "billing.refund_span", "billing.refund", "billing.adjust"}, f.column(`SELECT action FROM audit_entries ORDER BY id`))
	require.Equal(t, 25*money.Cent, f.balance(buyer).Spent)
	f.requireSound()
}

func TestASpanRefundsWhatItsPreviewShowed(t *testing.T) {
	f := newFixture(t)
	f.grant(buyer, money.Unit)
	f.grant(third, money.Unit)
	f.call(buyer, seller, 1)
	f.moveTo(time.March, 31, 23)
	f.call(buyer, seller, 10)
	f.call(buyer, third, 100)
	refunded := f.call(buyer, seller, 1000)
	f.moveTo(time.April, 1, 0)
	f.call(third, seller, 10_000)
	f.moveTo(time.April, 1, 1)
	f.call(third, seller, 100_000)
	_, err := f.RefundCall(t.Context(), finance, refunded, because)
	require.NoError(t, err)
	require.NoError(t, f.close("2026-03"))

	// One call began at the very start, and one at the very end.
	span := closing.SpanForm{Skill: " seller-skill ", Since: "2026-03-31 23:00", Until: "2026-03-31T23:00:00Z"}
	preview, err := f.PreviewRefund(t.Context(), finance, span)
	require.NoError(t, err)
	require.Equal(t, []int64{2, 10_010, 1, 1}, []int64{preview.Calls, int64(preview.Amount), preview.Late, preview.Refunded})
	done, err := f.RefundSpan(t.Context(), finance, span, because)
	require.NoError(t, err)
	require.Equal(t, []int64{2, -10_010, 2}, []int64{done.Calls, int64(done.Cost), done.Teams})
	require.Equal(t, []string{"Refunds: seller-skill, for March 2026 -0.00001"}, linesOf(f.statement(buyer, "2026-04").Costs))
	require.Equal(t, []string{"seller-skill 0.11", "Refunds: seller-skill -0.01"}, linesOf(f.statement(third, "2026-04").Costs))
	f.requireSound()
}

func TestASpanThatWasCutOffIsFinishedByTheJob(t *testing.T) {
	const calls = 520
	f := newFixture(t)
	f.grant(buyer, money.Unit)
	require.NoError(t, errors.Join(race(calls-1, func(int) error {
		hold, err := f.begin(buyer, seller, 1)
		return errors.Join(err, f.settle(hold, 1))
	})...))
	f.clock.Advance(time.Second)
	f.call(buyer, seller, 2)
	f.exec(`ALTER TABLE ledger_entries ADD CONSTRAINT cut CHECK (kind <> 'refund' OR amount = 1)`)
	_, err := f.RefundSpan(t.Context(), finance, allOfMarch, because)
	require.Error(t, err)
	require.EqualValues(t, 21, f.balance(buyer).Spent, "the first batch is kept")
	f.requireSound()

	f.exec(`ALTER TABLE ledger_entries DROP CONSTRAINT cut`)
	require.NoError(t, errors.Join(race(2, func(int) error { return f.FinishRefunds(t.Context()) })...))
	require.Zero(t, f.balance(buyer).Spent)
	require.Equal(t, []string{"Buyer gets 0.000521 EUR back for 520 calls to seller-skill: Wrong answers"}, f.column(`SELECT title FROM notifications WHERE user_id = 2`))
	f.requireSound()
}

func TestABadCorrectionIsRefusedAndLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.grant(buyer, money.Unit)
	free, paid := f.call(buyer, buyer, 0), f.call(buyer, seller, 1)
	for _, id := range []string{free, "", "not-an-id\x00"} {
		_, err := f.RefundCall(t.Context(), finance, id, because)
		requireFault(t, err, fault.NotFound, "nothing to refund")
	}
	for _, why := range []closing.Why{{Reason: " "}, {Reason: strings.Repeat("长", 501)}, {Reason: "r", IdempotencyKey: strings.Repeat("k", 256)}} {
		_, err := f.RefundCall(t.Context(), finance, paid, why)
		require.True(t, fault.Is(err, fault.InvalidRequest), err)
	}
	for _, bad := range [][4]string{
		{"sideways", "1", "", "direction"}, {"up", "1,000", "", "amount"}, {"down", "-1", "", "amount"}, {"down", "0", "", "amount"},
		{"up", "1", "", "amount"}, {"down", "1", "2026-02", "month"}, {"down", "1", "2026-04", "month"}, {"down", "1", "March", "month"},
	} {
		_, err := f.Adjust(t.Context(), finance, "buyer", closing.AdjustmentForm{Why: because, Direction: bad[0], Amount: bad[1], Month: bad[2]})
		require.Error(t, err, bad)
		require.Equal(t, "/"+bad[3], fault.From(err).Details[0].Path, "%v: %v", bad, err)
	}
	for _, bad := range [][4]string{
		{"none", "2026-03-01", "2026-03-02", "skill"}, {"", "2026-03-01", "2026-03-02", "skill"}, {"a\x00", "2026-03-01", "2026-03-02", "skill"},
		{"seller-skill", "1/3/2026", "2026-03-02", "since"}, {"seller-skill", "2026-03-01", "", "until"},
		{"seller-skill", "2026-03-02", "2026-03-02", "until"}, {"seller-skill", "2026-03-11", "2026-03-12", "since"},
	} {
		_, err := f.RefundSpan(t.Context(), finance, closing.SpanForm{Skill: bad[0], Since: bad[1], Until: bad[2]}, because)
		require.Error(t, err, bad)
		require.Equal(t, "/"+bad[3], fault.From(err).Details[0].Path, "%q: %v", bad, err)
	}
	require.Empty(t, f.column(`SELECT reason FROM corrections UNION ALL SELECT action FROM audit_entries`))

	forEver, err := f.PreviewRefund(t.Context(), finance, closing.SpanForm{Skill: "seller-skill", Since: "0001-01-01", Until: "9999-12-31"})
	require.NoError(t, err)
	require.EqualValues(t, 1, forEver.Calls)
}
