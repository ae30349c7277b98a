package closing_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// withHistory has a closed March with three calls, the second of which was refunded in April.
func (f *fixture) withHistory() *fixture {
	f.grant(buyer, money.Unit)
	f.call(buyer, seller, money.Cent)
	refunded := f.call(buyer, seller, 2*money.Cent)
	f.call(buyer, seller, 3*money.Cent)
	f.moveTo(time.April, 2, 9)
	require.NoError(f.t, f.close("2026-03"))
	_, err := f.RefundCall(f.t.Context(), finance, refunded, because)
	require.NoError(f.t, err)
	return f
}

func TestEachPlantedErrorIsFound(t *testing.T) {
	f := newFixture(t).withHistory()
	f.exec(`ALTER TABLE ledger_entries DISABLE TRIGGER append_only; ALTER TABLE statements DISABLE TRIGGER append_only`)
	undo := errors.New("undo")
	found := func(plant string) (problems []string) {
		require.ErrorIs(t, f.DB.Tx(t.Context(), func(tx db.Tx) (err error) {
			require.NoError(t, tx.Exec(plant).Error)
			problems, err = ledger.Verify(tx)
			require.NoError(t, err)
			return undo
		}), undo)
		return problems
	}
	for plant, want := range map[string]string{
		`UPDATE accounts SET balance = balance + 1 WHERE team_id = 2 AND kind = 'revenue'`:      "The revenue account of team seller shows balance 0.040001, but its entries and holds make 0.04.",
		`UPDATE ledger_months SET cost = cost + 1 WHERE kind = 'charge'`:                        "The charge total of team buyer for 2026-03 shows cost 0.060001",
		`DELETE FROM ledger_days WHERE kind = 'refund'`:                                         "The refund total of team buyer for 2026-04-02 shows cost 0.00",
		`UPDATE calls SET cost = 1 WHERE cost = 30000`:                                          "differs in amount or team from the record of call",
		`DELETE FROM calls WHERE cost = 30000`:                                                  "which has no record",
		`DELETE FROM ledger_entries WHERE amount = 30000`:                                       "has a cost in its record, but no charge",
		`UPDATE ledger_entries SET amount = 30000 WHERE kind = 'refund'`:                        "the charge that it refunds",
		`UPDATE ledger_entries SET call_id = gen_random_uuid() WHERE kind = 'refund'`:           "refunds a call that was never charged",
		`UPDATE ledger_entries SET day = '2026-05-01' WHERE kind = 'refund'`:                    "is dated outside its month",
		`DELETE FROM statements WHERE number = 2`:                                               "Statement S-000003 of team third follows a gap",
		`DELETE FROM statements WHERE number = 3`:                                               "Team third has no statement for 2026-03",
		`UPDATE statements SET figures = jsonb_set(figures, '{0,exact}', '1')`:                  "does not open where the month before closed",
		`UPDATE statements SET figures = jsonb_set(figures, '{1,rounded}', '10000')`:            "does not add up",
		`UPDATE statements SET figures = jsonb_set(figures, '{1,exact}', '7') WHERE number = 1`: "A grant line in the statement of team buyer for 2026-03 shows funds 0.000007",
	} {
		require.Contains(t, strings.Join(found(plant), "\n"), want, plant)
	}
	require.Empty(t, found(`DELETE FROM calls WHERE cost = 10000`), "the oldest records may be deleted")
}

func TestTheNightlyCheckIsKeptAndTellsFinanceOfProblems(t *testing.T) {
	f := newFixture(t).withHistory()
	alarms := func() []string {
		require.NoError(t, f.CheckNightly(t.Context()))
		return f.column(`SELECT title FROM notifications WHERE kind = 'ledger.problems' AND user_id = 1`)
	}
	require.Empty(t, alarms())
	f.exec(`UPDATE accounts SET held = 1 WHERE team_id = 1 AND kind = 'budget'`)
	const problem = "The budget account of team buyer shows held 0.000001, but its entries and holds make 0.00."
	require.Equal(t, []string{"The ledger failed its check. " + problem}, alarms())
	last, err := f.LastCheck(t.Context(), finance)
	require.NoError(t, err)
	require.Equal(t, []string{problem}, last.Problems)

	// Across both changes of the clocks, each night has one check.
	at := time.Date(2026, 1, 1, 3, 0, 0, 0, berlin)
	for _, night := range []time.Time{at.AddDate(0, 2, 27), at.AddDate(0, 2, 28), at.AddDate(0, 9, 23), at.AddDate(0, 9, 24)} {
		for after, want := range map[time.Time]time.Time{night.Add(-time.Second): night, night: night.AddDate(0, 0, 1)} {
			next, err := f.NextCheck(t.Context(), after)
			require.NoError(t, err)
			require.Equal(t, want.UTC(), next.UTC(), after)
		}
	}
}
