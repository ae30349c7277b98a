package main

import (
	"context"
	_ "embed"
	"strconv"
	"strings"

	"skillyard/internal/db"
)

var (
	//go:embed history_parties.sql
	partiesSQL string
	//go:embed history.sql
	historySQL string
	//go:embed history_ledger.sql
	ledgerSQL string
)

const historySkills = 300

// addHistory gives an installation, which must have one skill, a past of so many calls over this month and
// so many before it. callsSQL writes their records, and leaves them in a table named past.
func (in installation) addHistory(ctx context.Context, callsSQL string, calls, months int) error {
	if err := newStock().growTo(ctx, in.database, historySkills); err != nil {
		return err
	}
	sizes := strings.NewReplacer(":calls", strconv.Itoa(calls), ":months", strconv.Itoa(months))
	err := in.database.Change(ctx, func(tx db.Tx) error {
		return tx.Exec(sizes.Replace(partiesSQL + callsSQL + ledgerSQL)).Error
	})
	if err == nil {
		err = in.awaitSealing(ctx)
	}
	// Months of use would have written the totals day after day, and vacuumed and checkpointed.
	for _, upkeep := range []string{"CLUSTER ledger_days USING ledger_days_day_idx", "VACUUM ANALYZE", "CHECKPOINT"} {
		if err == nil {
			_, err = in.database.Pool.Exec(ctx, upkeep)
		}
	}
	return err
}
