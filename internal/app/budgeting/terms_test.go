package budgeting_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

func TestTheJobTurnsTheMonthOnceAtMidnightAcrossDaylightSaving(t *testing.T) {
	for zone, midnight := range map[string]time.Time{
		// The clocks go back two hours later.
		"America/New_York": time.Date(2026, 11, 1, 4, 0, 0, 0, time.UTC),
		// The clocks go back at one, so midnight comes twice.
		"America/Havana": time.Date(2026, 11, 1, 4, 0, 0, 0, time.UTC),
		// The clocks jump over midnight.
		"America/Asuncion": time.Date(2023, 10, 1, 4, 0, 0, 0, time.UTC),
	} {
		f := newFixture(t)
		f.clock.Set(midnight.AddDate(0, 0, -20))
		settings, after, err := ledger.Configure(f.tx(), "", zone)
		require.NoError(t, err)
		require.Equal(t, midnight, after.Start(settings.Day(midnight)).UTC(), zone)
		f.terms(budgeting.TermsForm{Allowance: new("10"), Expires: new(true)})
		f.spend(4)

		f.turnAt(midnight.Add(-time.Microsecond))
		require.Equal(t, 6*money.Unit, f.budget("buyer", "").Left(), zone)
		f.clock.Set(midnight)
		var replicas errgroup.Group
		for range 3 {
			replicas.Go(func() error { return f.TurnMonth(t.Context()) })
		}
		require.NoError(t, replicas.Wait())
		require.Equal(t, 10*money.Unit, f.budget("buyer", "").Left(), zone)
		f.turnAt(midnight.Add(time.Hour))
		require.Equal(t, []string{"allowance 10", "charge 4", "expiry 6", "allowance 10"},
			f.texts(`SELECT kind || ' ' || amount / 1000000 FROM ledger_entries ORDER BY id`), zone)
	}
}

func TestABudgetIsWhatRolledOverTheMonthsFundsAndCredit(t *testing.T) {
	f := newFixture(t)
	f.terms(budgeting.TermsForm{Allowance: new("10")})
	f.spend(4)
	f.turnAt(time.Date(2026, 4, 10, 0, 0, 0, 0, time.UTC))
	f.grant("1")
	f.terms(budgeting.TermsForm{CreditLimit: new("5")})
	f.spend(20)

	april, march := f.budget("buyer", ""), f.budget("buyer", "2026-03")
	require.Equal(t, budgeting.Terms{Allowance: 10 * money.Unit, CreditLimit: 5 * money.Unit}, april.Terms())
	require.Equal(t, []money.Amount{22 * money.Unit, 20 * money.Unit, 80 * money.Unit}, []money.Amount{april.Amount, april.Spent, april.Forecast})
	require.Equal(t, []money.Amount{10 * money.Unit, 4 * money.Unit, 4 * money.Unit}, []money.Amount{march.Amount, march.Spent, march.Forecast})
	requireFault(t, f.call(3), fault.BudgetExceeded, "the team's credit limit of 5.00 USD has 2.00 USD available. Finance can raise")

	err := f.SetTerms(t.Context(), finance, "buyer", budgeting.TermsForm{Allowance: new("11"), CreditLimit: new("1")})
	requireFault(t, err, fault.Conflict, "has used 2.00 USD of its credit")
	require.Equal(t, april, f.budget("buyer", ""), "a refusal keeps no part of the change")
	require.Equal(t, []string{"billing.terms", "billing.grant", "billing.terms"}, f.audited())
}
