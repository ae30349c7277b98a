package main

import (
	"context"
	_ "embed"
	"strconv"
	"strings"

	"skillyard/internal/db"
)

//go:embed history.sql
var historySQL string

const historySkills = 300

// addHistory gives an installation, which must have one skill, a past of so many paid calls.
func (in installation) addHistory(ctx context.Context, calls int) error {
	if err := newStock().growTo(ctx, in.database, historySkills); err != nil {
		return err
	}
	err := in.database.Change(ctx, func(tx db.Tx) error {
		return tx.Exec(strings.ReplaceAll(historySQL, ":calls", strconv.Itoa(calls))).Error
	})
	if err == nil {
		err = in.awaitSealing(ctx)
	}
	// Two months of use would have written the totals day after day, and vacuumed and checkpointed.
	for _, upkeep := range []string{"CLUSTER ledger_days USING ledger_days_day_idx", "VACUUM ANALYZE", "CHECKPOINT"} {
		if err == nil {
			_, err = in.database.Pool.Exec(ctx, upkeep)
		}
	}
	return err
}
