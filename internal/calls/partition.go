package calls

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"

	"skillyard/internal/db"
)

// LowestID sorts before the id of every call begun at t or later.
func LowestID(t time.Time) (id uuid.UUID) {
	binary.BigEndian.PutUint64(id[:8], uint64(max(t.UnixMilli(), 0))<<16)
	return id
}

// Began is when the call with that id began, to the millisecond.
func Began(id uuid.UUID) time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(id[:8]) >> 16)).UTC()
}

// monthOf is the start of t's month in UTC. The billing zone would not do, since it can change.
func monthOf(t time.Time) time.Time {
	year, month, _ := t.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// partition holds the records of the calls begun in one month. The first also has all that are older.
type partition struct {
	// Name is quoted as SQL needs it.
	Name          string
	Lowest, Above uuid.UUID
}

func (p partition) holds(t time.Time) bool {
	return !t.Before(Began(p.Lowest)) && t.Before(Began(p.Above))
}

// lockPartitions lists them, oldest first, and keeps other replicas from making or dropping any.
func lockPartitions(tx db.Tx) (partitions []partition, err error) {
	if err := tx.Lock("partitions of calls"); err != nil {
		return nil, err
	}
	err = tx.Raw(`
		SELECT oid::regclass::text AS name, substring(bounds FROM 'FROM \(''(.{36})') AS lowest, substring(bounds FROM 'TO \(''(.{36})') AS above
		FROM pg_inherits JOIN pg_class ON oid = inhrelid, pg_get_expr(relpartbound, oid) AS bounds
		WHERE inhparent = 'calls'::regclass ORDER BY above`).Scan(&partitions).Error
	return partitions, err
}

// MakePartitions makes those that calls begun at these times lack. It stops no call and no reader.
func MakePartitions(tx db.Tx, times ...time.Time) error {
	partitions, err := lockPartitions(tx)
	if err != nil {
		return err
	}
	for _, t := range times {
		if slices.ContainsFunc(partitions, func(p partition) bool { return p.holds(t) }) {
			continue
		}
		month := monthOf(t)
		p := partition{"calls_" + month.Format("2006_01"), LowestID(month), LowestID(month.AddDate(0, 1, 0))}
		// CREATE TABLE … PARTITION OF would lock everyone out of calls.
		err := tx.Exec(fmt.Sprintf(`CREATE TABLE %[1]s (LIKE calls); CREATE INDEX ON %[1]s (serial);
			ALTER TABLE calls ATTACH PARTITION %[1]s FOR VALUES FROM ('%s') TO ('%s')`, p.Name, p.Lowest, p.Above)).Error
		if err != nil {
			return fmt.Errorf("make the partition %s: %w", p.Name, err)
		}
		partitions = append(partitions, p)
	}
	return nil
}

// MakePartitionsAhead makes sure of this month's partition and the next one's.
func MakePartitionsAhead(tx db.Tx, now time.Time) error {
	return MakePartitions(tx, now, monthOf(now).AddDate(0, 1, 0))
}

// LacksPartition reports whether writing records failed for want of MakePartitions.
func LacksPartition(err error) bool {
	// The table has no check of its own.
	const checkViolation = "23514"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == checkViolation && refusal.TableName == "calls"
}
