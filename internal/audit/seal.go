package audit

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/db"
)

const (
	batchSize = 2000
	// A member is a call's id, a byte that is 1 for a stand-in, and the SHA-256 of the call's lasting columns.
	idSize, memberSize = 16, 16 + 1 + 32

	// members is the SQL for the members of some calls c. Neither the trace nor the error's text is in
	// them, since retention and erasure take those away.
	members = `string_agg(uuid_send(c.id) || boolsend(c.abandoned) || sha256(convert_to(json_build_array(
		c.id, to_char(c.started_at` + stamp + `, c.duration_us, c.team_id, c.agent_id, c.user_id, c.skill_id,
		c.version_id, c.provider_team_id, c.units, c.cost, c.outcome, c.authorized_by, c.trace_id, c.error->>'code',
		encode(c.end_user, 'hex'), c.purpose, c.consent_id)::text, 'UTF8')), '' ORDER BY c.serial)`

	lastSealed = `(SELECT coalesce(max(last_serial), 0) FROM audit_batches)`

	writersOfCalls = `FROM pg_locks WHERE relation = 'calls'::regclass AND mode = 'RowExclusiveLock'
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
	writersPatience = time.Minute
)

// SettledSerial returns a serial up to which no more calls can appear, or zero if every call is sealed.
// A transaction locks the table before it draws a serial, so only those that hold that lock now can
// still commit one below the highest in sight. It watches them end, and makes nobody wait.
func SettledSerial(ctx context.Context, d *db.DB) (serial int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, writersPatience)
	defer cancel()
	err = d.Pool.QueryRow(ctx, `SELECT coalesce(max(serial), 0) FROM calls WHERE serial > `+lastSealed).Scan(&serial)
	if err != nil || serial == 0 {
		return 0, err
	}
	var writers []string
	err = d.Pool.QueryRow(ctx, `SELECT array_agg(virtualtransaction) `+writersOfCalls).Scan(&writers)
	for pause := 5 * time.Millisecond; err == nil && len(writers) > 0; pause = min(2*pause, 200*time.Millisecond) {
		time.Sleep(pause)
		err = d.Pool.QueryRow(ctx, `SELECT array_agg(virtualtransaction) `+writersOfCalls+` AND virtualtransaction = ANY($1)`, writers).Scan(&writers)
	}
	if err != nil {
		return 0, fmt.Errorf("wait for the transactions that write calls: %w", err)
	}
	return serial, nil
}

// Seal adds the next batch of the calls up to a settled serial, and reports whether there were any.
func Seal(tx db.Tx, settled int64, now time.Time) (bool, error) {
	if err := tx.Lock("seal calls"); err != nil {
		return false, err
	}
	written := tx.Exec(`
		WITH sealed AS (
			SELECT count(*) AS calls, max(serial) AS last_serial, max(started_at) AS latest_call, `+members+` AS members
			FROM (SELECT * FROM calls WHERE serial > `+lastSealed+` AND serial <= ? ORDER BY serial LIMIT ?) c
		), batch AS (
			INSERT INTO audit_batches (at, after_serial, last_serial, calls, latest_call, digest)
			SELECT ?, `+lastSealed+`, last_serial, calls, latest_call, sha256(members) FROM sealed WHERE calls > 0 RETURNING id
		)
		INSERT INTO audit_batch_members SELECT id, members FROM batch, sealed`, settled, batchSize, now)
	return written.RowsAffected > 0, written.Error
}
