package budgeting_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
)

func (f *fixture) spans() []string {
	return f.texts(`SELECT concat_ws(' ', team_id, code, from_day, until_day) FROM cost_centre_spans ORDER BY team_id, from_day`)
}

func TestACostCentreChangesFromItsDayAndNeverInAClosedMonth(t *testing.T) {
	f := newFixture(t)
	move := func(code, from string) error {
		_, err := f.SetCostCentre(t.Context(), finance, "buyer", code, from)
		return err
	}
	require.NoError(t, move(" A ", ""))
	require.NoError(t, move("B", ""))
	require.NoError(t, move("C", "2026-05-01"))
	require.Equal(t, []string{"1 A 2026-03-01 2026-03-30", "1 B 2026-03-30 2026-05-01", "1 C 2026-05-01 infinity"}, f.spans())
	require.Equal(t, "B", f.budget("buyer", "").CostCentre)

	f.turnAt(time.Date(2026, 4, 5, 0, 0, 0, 0, time.UTC))
	f.closeMonth(time.March)
	requireFault(t, move("D", "2026-03-31"), fault.Conflict, "The earliest day for a change is 2026-04-01")
	requireFault(t, move("D", "1 May"), fault.InvalidRequest, "must be a date")
	require.NoError(t, move("B", "2026-05-01"), "which undoes that day's change")
	require.Equal(t, []string{"1 A 2026-03-01 2026-03-30", "1 B 2026-03-30 infinity"}, f.spans())
}
