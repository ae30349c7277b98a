package audit_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/audit"
	"skillyard/internal/db"
)

func callID(n int) string { return fmt.Sprintf("00000000-0000-7000-8000-%012d", n) }

func insertCall(n int, standIn bool) string {
	return fmt.Sprintf(`INSERT INTO calls (id, started_at, duration_us, team_id, skill_id, provider_team_id, units, cost, abandoned, outcome, authorized_by, error, trace)
		VALUES ('%s', '2020-01-01', 1, 1, 1, 2, 1, 5, %t, 'failed', 'a rule', '{"code": "TIMEOUT", "message": "words"}', '{}')`, callID(n), standIn)
}

func whereCall(n int) string { return " WHERE id = '" + callID(n) + "'" }

func (s store) seal() {
	s.Helper()
	settled, err := audit.SettledSerial(s.Context(), s.DB)
	require.NoError(s, err)
	require.NoError(s, s.Tx(s.Context(), func(tx db.Tx) error {
		_, err := audit.Seal(tx, settled, time.Now())
		return err
	}))
}

func TestVerifyNamesTheCallThatWasTamperedWith(t *testing.T) {
	s := open(t)
	// The second 1 leaves a gap in the serials.
	for _, n := range []int{1, 1, 2} {
		s.exec(insertCall(n, false) + " ON CONFLICT DO NOTHING")
	}
	s.seal()
	s.exec(insertCall(3, true))
	s.seal()
	s.exec(insertCall(4, false))
	report := s.verify(nil)
	require.Equal(t, audit.Report{Problems: []string{}, SealedCalls: 3, UnsealedCalls: 1, Head: report.Head}, report)

	slipIn := func(serial int) string {
		return fmt.Sprintf(`INSERT INTO calls (serial, id, started_at, duration_us, team_id, skill_id, provider_team_id, units, cost, abandoned, outcome, authorized_by)
			OVERRIDING SYSTEM VALUE VALUES (%d, '%s', now(), 1, 1, 1, 1, 1, 0, false, '', '')`, serial, callID(9))
	}
	second, third := "Call "+callID(2)+" in batch 1", "Call "+callID(3)+" in batch 2"
	for sql, want := range map[string]string{
		`UPDATE calls SET trace = NULL, error = error - 'message'`:      "",
		`UPDATE calls SET cost = 0` + whereCall(2):                      second + " was altered.",
		`UPDATE calls SET end_user = 'x'` + whereCall(2):                second + " was altered.",
		`UPDATE calls SET abandoned = true` + whereCall(2):              second + " was altered.",
		`UPDATE calls SET error = NULL` + whereCall(3):                  third + " was altered.",
		`DELETE FROM calls` + whereCall(3):                              third + " is missing.",
		`DELETE FROM calls` + whereCall(2) + ";" + insertCall(2, false): second + " is missing.",
		slipIn(2):  "Call " + callID(9) + " was slipped into batch 1.",
		slipIn(-1): "Call " + callID(9) + " was slipped in before the first batch.",
		`DELETE FROM audit_batch_members WHERE batch_id = 1`: "The list of the calls in batch 1 was altered or removed.",
		`UPDATE audit_batches SET calls = 7 WHERE id = 1`:    "Batch 1 of calls was altered.",
		`DELETE FROM audit_batches WHERE id = 2`:             "Batch 2 of calls is missing.",
	} {
		require.Equal(t, want, s.found(sql, nil), sql)
	}

	s.exec(`DELETE FROM calls` + whereCall(3) + ";" + insertCall(3, false))
	require.Empty(t, s.verify(nil).Problems, "a stand-in gives way to the true record")
	s.seal()
	require.Equal(t, "Call "+callID(3)+" in batch 3 was altered.", s.found(`UPDATE calls SET units = 2`+whereCall(3), nil))
}

func TestSealingMissesNoCallThatCommitsLate(t *testing.T) {
	s := open(t)
	late, err := s.Pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = late.Rollback(t.Context()) }()
	_, err = late.Exec(t.Context(), insertCall(1, false))
	require.NoError(t, err)
	s.exec(insertCall(2, false))

	brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err = audit.SettledSerial(brief, s.DB)
	require.Error(t, err, "the first call could still commit")

	require.NoError(t, late.Commit(t.Context()))
	s.seal()
	report := s.verify(nil)
	require.Equal(t, audit.Report{Problems: []string{}, SealedCalls: 2, Head: report.Head}, report)
}
