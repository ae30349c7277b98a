package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/migrations"
)

type books struct {
	*testing.T
	db    *db.DB
	clock *clock.Manual
}

func openBooks(t *testing.T) books {
	return books{t, open(t), clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))}
}

func (b books) at(change func(*ledger.Desk) error) error {
	return b.db.Tx(b.Context(), func(tx db.Tx) error {
		desk, err := ledger.Lock(tx, b.clock, team)
		if err != nil {
			return err
		}
		return change(desk)
	})
}

func (b books) post(kind ledger.Kind, units money.Amount, about ledger.Month) (*ledger.Entry, error) {
	entry := &ledger.Entry{Kind: kind, Amount: units * money.Unit, Parties: ledger.Parties{TeamID: team}, About: about}
	return entry, b.at(func(d *ledger.Desk) error { return d.Post(entry) })
}

func (b books) must(kind ledger.Kind, units money.Amount) {
	_, err := b.post(kind, units, ledger.Month{})
	require.NoError(b, err)
}

func (b books) allow(units money.Amount, expires bool) {
	require.NoError(b, b.at(func(d *ledger.Desk) error {
		return d.SetAllowance(ledger.Allowance{TeamID: team, Amount: units * money.Unit, Expires: expires}, 0)
	}))
}

func (b books) moveTo(t time.Time) {
	b.clock.Set(t)
	require.NoError(b, b.db.Tx(b.Context(), func(tx db.Tx) error { return ledger.Turn(tx, b.clock) }))
}

func (b books) lines() (lines []string) {
	tx := b.db.Read(b.Context())
	require.NoError(b, tx.Raw(`SELECT concat_ws(' ', to_char(day, 'MM-DD'), kind, amount / 1000000) FROM ledger_entries ORDER BY id`).Scan(&lines).Error)
	problems, err := ledger.Verify(tx)
	require.NoError(b, err)
	require.Empty(b, problems)
	return lines
}

func TestAnAllowanceIsUsedFirstAndMissedMonthsAreCaughtUp(t *testing.T) {
	b := openBooks(t)
	b.must(ledger.KindGrant, 100)
	b.allow(10, true)
	b.allow(12, true)
	b.must(ledger.KindDebit, 5)
	b.allow(8, true)
	b.moveTo(time.Date(2026, 5, 2, 0, 0, 0, 0, time.UTC))
	b.allow(8, false)
	b.moveTo(time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC))
	require.Equal(t, []string{
		"03-10 grant 100", "03-10 allowance 10", "03-10 allowance 2", "03-10 debit 5", "03-31 expiry 7",
		"04-30 allowance 8", "04-30 expiry 8", "05-02 allowance 8", "06-01 allowance 8",
	}, b.lines())
}

func TestAnAllowanceThatPaidADebtDoesNotExpire(t *testing.T) {
	b := openBooks(t)
	limit := func(units money.Amount) error {
		return b.at(func(d *ledger.Desk) error { return d.SetCreditLimit(team, units*money.Unit) })
	}
	require.NoError(t, limit(6))
	b.must(ledger.KindDebit, 6)
	_, err := b.post(ledger.KindDebit, 1, ledger.Month{})
	require.True(t, fault.Is(err, fault.Conflict), err)
	require.ErrorContains(t, limit(5), "has used 6.00 USD of its credit")

	b.moveTo(time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC))
	b.allow(10, true)
	b.must(ledger.KindGrant, 100)
	b.moveTo(time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC))
	require.Contains(t, b.lines(), "04-30 expiry 4")
}

func TestALateCorrectionLeavesTheSameBalanceAsOneBeforeTheClose(t *testing.T) {
	march := ledger.Month{Year: 2026, Month: 3}
	for kind, want := range map[ledger.Kind]money.Amount{ledger.KindCredit: 84, ledger.KindDebit: 76} {
		for _, closed := range []bool{false, true} {
			b := openBooks(t)
			b.must(ledger.KindGrant, 100)
			b.must(ledger.KindDebit, 30)
			b.moveTo(time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC))
			b.allow(10, true)
			b.must(ledger.KindDebit, 5)
			if closed {
				require.NoError(t, b.at(func(d *ledger.Desk) error { return d.Close(march) }))
			}
			_, err := b.post(kind, 4, march)
			require.NoError(t, err)
			b.moveTo(time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC))
			balance, err := ledger.BalanceOf(b.db.Read(t.Context()), team)
			require.NoError(t, err)
			require.Equal(t, want*money.Unit, balance.Available, "a %s, closed: %v", kind, closed)
		}
	}
}

func TestMonthsTurnAtMidnightInTheBillingZone(t *testing.T) {
	b := openBooks(t)
	_, _, err := ledger.Configure(b.db.Read(t.Context()), "", "Europe/Berlin")
	require.NoError(t, err)
	b.allow(1, false)
	// The clocks went forward on 29 March.
	midnight := time.Date(2026, 3, 31, 22, 0, 0, 0, time.UTC)
	b.moveTo(midnight.Add(-time.Microsecond))
	require.Len(t, b.lines(), 1)
	b.moveTo(midnight)
	// A replica whose clock is behind cannot go back.
	b.clock.Set(midnight.Add(-time.Second))
	b.must(ledger.KindGrant, 2)
	require.Equal(t, []string{"03-10 allowance 1", "04-01 allowance 1", "04-01 grant 2"}, b.lines())
}

func TestACorrectionGoesInItsMonthUntilThatIsClosed(t *testing.T) {
	b, march, april := openBooks(t), ledger.Month{Year: 2026, Month: 3}, ledger.Month{Year: 2026, Month: 4}
	b.must(ledger.KindGrant, 10)
	statement := ledger.Statement{TeamID: team, Figures: ledger.Figures{Funds: sectionOf(10 * money.Unit), Costs: sectionOf(-money.Unit)}}
	statement.Funds.Lines[0].Kind, statement.Costs.Lines[0].Kind = ledger.KindGrant, ledger.KindCredit
	statement.Round("USD")
	closeMarch := func(d *ledger.Desk) error { return d.Issue(march, []ledger.Statement{statement}, "Finance") }
	require.ErrorContains(t, b.at(closeMarch), "not over yet")
	b.clock.Set(time.Date(2026, 4, 2, 0, 0, 0, 0, time.UTC))
	entry, err := b.post(ledger.KindCredit, 1, march)
	require.NoError(t, err)
	require.Equal(t, []ledger.Month{march, {}}, []ledger.Month{entry.Month, entry.Corrects})

	require.NoError(t, b.at(closeMarch))
	entry, err = b.post(ledger.KindCredit, 2, march)
	require.NoError(t, err)
	require.Equal(t, []ledger.Month{april, march}, []ledger.Month{entry.Month, entry.Corrects})
	require.Equal(t, []string{"03-10 grant 10", "03-31 credit 1", "04-02 credit 2"}, b.lines())
	require.ErrorContains(t, b.db.Read(t.Context()).Exec(`INSERT INTO ledger_entries (kind, at, month, day, team_id, from_account, to_account, amount)
		VALUES ('grant', now(), '2026-03-01', '2026-03-31', 1, 1, 2, 1)`).Error, "that month is closed")
}

func TestEntriesFromBeforeTheTotalsExistedAreAddedUp(t *testing.T) {
	database := dbtest.OpenAt(t, 9)
	tx := database.Read(t.Context())
	require.NoError(t, tx.Exec(`INSERT INTO ledger_entries (kind, at, month, day, team_id, provider_team_id, from_account, to_account, amount, units, call_id)
		VALUES ('grant', now(), '2026-02-01', '2026-02-03', 1, NULL, 1, 2, 90, 0, NULL),
			('charge', now(), '2026-03-01', '2026-03-04', 1, 2, 2, 5, 7, 2, gen_random_uuid()),
			('charge', now(), '2026-03-01', '2026-03-04', 1, 2, 2, 5, 8, 1, gen_random_uuid())`).Error)
	require.NoError(t, database.Migrate(t.Context(), migrations.Files))
	var totals []string
	require.NoError(t, tx.Raw(`SELECT m::text FROM ledger_months m UNION ALL SELECT d::text FROM ledger_days d ORDER BY 1`).Scan(&totals).Error)
	require.Equal(t, []string{`(1,2026-03-04,2,0,0,0,charge,"",2,3,15,0)`, "(2026-02-01,1,0,grant,0,0,90)", "(2026-03-01,1,2,charge,2,15,0)"}, totals)
	months, err := ledger.ReadMonths(tx)
	require.NoError(t, err)
	require.Equal(t, "2026-03", fmt.Sprint(months.Open))
}
