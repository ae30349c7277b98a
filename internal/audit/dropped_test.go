package audit_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/audit"
)

func TestOnlyWhatTheChainSaysWasDroppedMayBeMissing(t *testing.T) {
	t.Parallel()
	s := open(t)
	insert := func(serial, day string) string {
		return fmt.Sprintf(`INSERT INTO calls (serial, id, started_at, duration_us, team_id, skill_id, provider_team_id, units, cost, abandoned, outcome, authorized_by)
			OVERRIDING SYSTEM VALUE VALUES (%s, overlay(lowest_call_id('%sZ')::text PLACING '7' FROM 15)::uuid, '%[2]sZ', 1, 1, 1, 1, 1, 0, false, '', '')`, serial, day+" 00:00")
	}
	// The second batch has a call from each side of the month's end.
	for _, batch := range [][]string{{"2020-01-05", "2020-01-06"}, {"2020-01-31", "2020-02-01"}, {"2020-02-02"}} {
		for _, day := range batch {
			s.exec(insert("DEFAULT", day))
		}
		s.seal()
	}
	february := time.Date(2020, 2, 1, 0, 0, 0, 0, time.UTC)
	require.ErrorContains(t, s.Read(t.Context()).Exec(`DELETE FROM audit_batch_members WHERE batch_id = 1`).Error, "audit_batch_members")
	s.exec(`DELETE FROM calls WHERE started_at < '2020-02-01Z'; UPDATE call_retention SET kept_from = '2020-02-01Z'`)
	require.Len(t, s.verify(nil).Problems, 3, "the setting alone excuses nothing")

	event := audit.CallsDropped("calls_2020_01", february)
	require.NoError(t, audit.Append(s.Read(t.Context()), audit.Entry{At: time.Now(), Action: event.Action, After: event.After}))
	for range 2 {
		report := s.verify(nil)
		require.Empty(t, report.Problems)
		require.Equal(t, [2]int64{2, 3}, [2]int64{report.SealedCalls, report.DroppedCalls})
		require.NoError(t, audit.DropMembers(s.Read(t.Context()), february))
	}
	var listed []int64
	require.NoError(t, s.Read(t.Context()).Raw(`SELECT batch_id FROM audit_batch_members ORDER BY 1`).Scan(&listed).Error)
	require.Equal(t, []int64{2, 3}, listed)

	for sql, want := range map[string]string{
		`DELETE FROM calls WHERE serial = 4`:                                       "in batch 2 is missing.",
		`DELETE FROM audit_batch_members WHERE batch_id = 2`:                       "The list of the calls in batch 2 was altered or removed.",
		insert("1", "2020-01-07"):                                                  "was slipped into batch 1.",
		`UPDATE audit_entries SET after = '{"kept_from": "2021-01-01T00:00:00Z"}'`: "Entry 1 was altered.",
	} {
		require.Contains(t, s.found(sql, nil), want, sql)
	}
}
