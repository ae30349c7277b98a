package main

import (
	"context"
	"fmt"
	"time"
)

// footprintSQL has the sizes that footprints names.
const footprintSQL = `
	SELECT ARRAY[sum(pg_relation_size(relid)), sum(pg_indexes_size(relid)), pg_relation_size('ledger_entries'), pg_indexes_size('ledger_entries'),
		pg_total_relation_size('audit_batch_members'), pg_current_wal_insert_lsn() - '0/0']::float8[]
	FROM pg_partition_tree('calls')`

var footprints = []string{"its record", "the record's indexes", "its ledger entry", "the entry's indexes", "its seal", "write-ahead log"}

// bytesOfACall measures what real paid calls from 32 callers leave on the disk.
func bytesOfACall(ctx context.Context, r *rig, o options) error {
	return r.install(ctx, o, "bytes", func(in installation) error {
		shop, err := in.shop(ctx, "weighed", r.upstream.url)
		if err != nil {
			return err
		}
		var before, after []float64
		if err := in.database.Pool.QueryRow(ctx, footprintSQL).Scan(&before); err != nil {
			return err
		}
		if _, err := shop.load(ctx, 32, time.Duration(o.rounds)*o.round); err != nil {
			return err
		}
		if err := in.awaitSealing(ctx); err != nil {
			return err
		}
		if err := in.database.Pool.QueryRow(ctx, footprintSQL).Scan(&after); err != nil {
			return err
		}
		fmt.Printf("Bytes for each of %d calls:\n", shop.successes)
		for i, name := range footprints {
			fmt.Printf("%6.0f  %s\n", (after[i]-before[i])/float64(shop.successes), name)
		}
		return nil
	})
}
