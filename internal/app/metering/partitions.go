package metering

import (
	"context"
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/db"
)

// commitWithPartitions makes those that the group's records lack. A job makes them ahead, so this is for
// a clock that leapt, or a server that was off for a month.
func (w *writer) commitWithPartitions(ctx context.Context, group []*request) error {
	if err := w.commitInOpenMonth(ctx, group); !calls.LacksPartition(err) {
		return err
	}
	if _, err := w.conn.Exec(ctx, "ROLLBACK"); err != nil {
		return err
	}
	began := make([]time.Time, len(group))
	for i, r := range group {
		began[i] = calls.Began(r.step.needs().call.CallID)
	}
	if err := w.db.Tx(ctx, func(tx db.Tx) error { return calls.MakePartitions(tx, began...) }); err != nil {
		return err
	}
	return w.commitInOpenMonth(ctx, group)
}
