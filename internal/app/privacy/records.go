package privacy

import (
	"context"
	"strings"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/fault"
)

const (
	// minRecordMonths outlasts the longest that a call can stay pending.
	minRecordMonths = 4
	maxRecordMonths = 120
)

func setRecordMonths(tx db.Tx, months int, event audit.Event) error {
	if months != 0 && (months < minRecordMonths || months > maxRecordMonths) {
		return fault.Field("record_months", "Keep call records for %d to %d months, or 0 to keep them for good.", minRecordMonths, maxRecordMonths)
	}
	before, err := calls.ReadRetention(tx)
	if err != nil {
		return err
	}
	event.Before["record_months"], event.After["record_months"] = before.Months, months
	return calls.SetRetention(tx, months)
}

// MakePartitions makes room for next month's records, so that no call waits for that.
func (s *Service) MakePartitions(ctx context.Context) error {
	return s.DB.Tx(ctx, func(tx db.Tx) error { return calls.MakePartitionsAhead(tx, s.Clock.Now()) })
}

// DropOldRecords drops the months of call records whose time is up, and then what only they had a use for.
func (s *Service) DropOldRecords(ctx context.Context) error {
	var kept calls.Retention
	err := s.QuietChange(ctx, authz.System(), func(ch *core.Change) (err error) {
		var dropped []string
		if dropped, kept, err = calls.DropOld(ch.Tx, ch.Now); err != nil || len(dropped) == 0 {
			return err
		}
		return ch.Audit(audit.CallsDropped(strings.Join(dropped, " "), kept.KeptFrom))
	})
	if err != nil || kept.KeptFrom.IsZero() {
		return err
	}
	return dropRemains(s.DB.Read(ctx), kept.KeptFrom)
}

func dropRemains(tx db.Tx, keptFrom time.Time) error {
	// With its call's record gone, neither expiry nor an erasure would find this.
	err := tx.Exec(`UPDATE shadow_runs SET detail = '' WHERE call_id < ? AND starts_with(detail, '/')`, calls.LowestID(keptFrom)).Error
	if err != nil {
		return err
	}
	return audit.DropMembers(tx, keptFrom)
}
