package audit_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"skillyard/internal/audit"
	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
	"skillyard/migrations"
)

type store struct {
	*testing.T
	*db.DB
}

func open(t *testing.T) store { return store{t, dbtest.Open(t)} }

func entry(n int) audit.Entry {
	return audit.Entry{At: time.Now(), Actor: "system", Action: "thing.change", Target: fmt.Sprint("名 \"", n), After: audit.Fields{"n": n, "share": 0.25}}
}

func (s store) append(entries int) {
	for n := range entries {
		require.NoError(s, audit.Append(s.Read(s.Context()), entry(n)))
	}
}

func (s store) exec(sql string) { s.Helper(); require.NoError(s, s.Read(s.Context()).Exec(sql).Error) }

// tamper runs SQL as a superuser can, with no trigger firing.
func (s store) tamper(sql string) {
	s.Helper()
	s.exec("BEGIN; SET LOCAL session_replication_role = replica; " + sql + "; COMMIT")
}

func (s store) verify(kept *audit.Head) (report audit.Report) {
	s.Helper()
	require.NoError(s, s.Tx(s.Context(), func(tx db.Tx) (err error) {
		report, err = audit.Verify(tx, kept)
		return err
	}))
	return report
}

// found returns the problems that some tampering gives, and then undoes it.
func (s store) found(sql string, kept *audit.Head) string {
	s.Helper()
	var save, restore string
	for _, table := range []string{"audit_entries", "audit_chain", "audit_head", "audit_batches", "audit_batch_members", "calls"} {
		columns := "*"
		if table == "audit_entries" {
			columns = "id, at, actor, actor_name, address, action, team_id, target, before, after"
		}
		save += fmt.Sprintf("CREATE TABLE saved_%s AS SELECT %s FROM %[1]s;", table, columns)
		restore += fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s OVERRIDING SYSTEM VALUE SELECT * FROM saved_%[1]s; DROP TABLE saved_%[1]s;", table)
	}
	s.tamper(save + sql)
	defer s.tamper(restore)
	return strings.Join(s.verify(kept).Problems, " ")
}

// rehash makes a link fit its entry again.
func rehash(position int) string {
	return fmt.Sprintf(`; UPDATE audit_chain l SET hash = sha256(convert_to(concat_ws(' ', position, encode(previous, 'hex'), %s), 'UTF8'))
		FROM audit_entries e WHERE e.id = l.entry_id AND position = %d`, audit.EntryRecord, position)
}

func TestVerifyNamesTheEntryThatWasTamperedWith(t *testing.T) {
	s := open(t)
	require.Empty(t, s.verify(nil).Problems)
	s.append(5)
	head := s.verify(nil).Head
	for sql, want := range map[string]string{
		`UPDATE audit_entries SET after = '{"n": 9}' WHERE id = 2`:                                                                                      "Entry 2 was altered.",
		`UPDATE audit_entries SET at = at + '1 microsecond' WHERE id = 5`:                                                                               "Entry 5 was altered.",
		`UPDATE audit_entries SET address = 'x' WHERE id IN (4, 1)`:                                                                                     "Entry 1 was altered. Entry 4 was altered.",
		`DELETE FROM audit_entries WHERE id = 5`:                                                                                                        "Entry 5 is missing.",
		`DELETE FROM audit_entries WHERE id = 5; DELETE FROM audit_chain WHERE position = 5`:                                                            "Entry 5, the last, is missing from the chain.",
		`DELETE FROM audit_entries WHERE id = 3; DELETE FROM audit_chain WHERE position = 3`:                                                            "Link 3 is missing from the chain. Entry 4 comes after it.",
		`UPDATE audit_entries SET actor = 'x' WHERE id = 3` + rehash(3):                                                                                 "Entry 3 was rewritten with its hash, or else link 4 was, which does not follow from it.",
		`UPDATE audit_entries SET actor = 'x' WHERE id = 5` + rehash(5):                                                                                 "Entry 5, the last, was rewritten with its hash.",
		`INSERT INTO audit_entries (id, at, actor, actor_name, address, action, target) OVERRIDING SYSTEM VALUE VALUES (99, now(), '', '', '', '', '')`: "Entry 99 has no link: it was slipped in, or its link was removed.",
	} {
		require.Equal(t, want, s.found(sql, nil), sql)
	}

	const moveHead = `; DELETE FROM audit_head; INSERT INTO audit_head SELECT * FROM audit_chain ORDER BY position DESC LIMIT 1`
	for sql, want := range map[string]string{
		`DELETE FROM audit_entries WHERE id = 5; DELETE FROM audit_chain WHERE position = 5` + moveHead: "it was cut",
		`UPDATE audit_entries SET actor = 'x' WHERE id = 5` + rehash(5) + moveHead:                      "the chain was rewritten",
	} {
		require.Empty(t, s.found(sql, nil), "only a head kept elsewhere shows this")
		require.Contains(t, s.found(sql, &head), want)
	}
	s.append(1)
	require.Empty(t, s.verify(&head).Problems)

	s.tamper(`DELETE FROM audit_entries WHERE id = 6; DELETE FROM audit_chain WHERE position = 6`)
	s.append(1)
	require.Equal(t, []string{"Link 6 is missing from the chain. Entry 7 comes after it."}, s.verify(nil).Problems, "a new entry hides nothing")
}

func TestTheDatabaseRefusesChangesToTheLog(t *testing.T) {
	s := open(t)
	for _, sql := range []string{
		"UPDATE audit_entries SET actor = ''", "DELETE FROM audit_chain", "TRUNCATE audit_chain", "UPDATE audit_head SET position = 0",
		"INSERT INTO audit_chain SELECT * FROM audit_head", "DELETE FROM audit_batches", "UPDATE audit_batch_members SET members = ''",
	} {
		require.ErrorContains(t, s.Read(t.Context()).Exec(sql).Error, "is refused", sql)
	}
}

func TestTheChainHoldsWithRacingReplicasAndRollbacks(t *testing.T) {
	address := dbtest.MigratedURL(t)
	replicas := []*db.DB{dbtest.Connect(t, address), dbtest.Connect(t, address)}
	undone := errors.New("undone")
	var racers sync.WaitGroup
	for racer := range 8 {
		racers.Go(func() {
			for n := range 10 {
				err := replicas[racer%2].Change(t.Context(), func(tx db.Tx) error {
					// Half take a lock after their first entry, and half before it.
					steps := []func() error{func() error { return audit.Append(tx, entry(n)) }, func() error { return tx.Lock("shared") }}
					err := errors.Join(steps[n%2](), steps[1-n%2](), audit.Append(tx, entry(n)))
					if err == nil && n%5 == 0 {
						return undone
					}
					return err
				})
				if !errors.Is(err, undone) {
					assert.NoError(t, err)
				}
			}
		})
	}
	racers.Wait()
	report := store{t, replicas[0]}.verify(nil)
	require.Empty(t, report.Problems)
	require.EqualValues(t, 8*8*2, report.Entries)
}

func TestTheChainCoversWhatTheLastReleaseStored(t *testing.T) {
	s := store{t, dbtest.OpenAt(t, 9)}
	s.append(3)
	s.exec(insertCall(1, false))
	require.NoError(t, s.Migrate(t.Context(), migrations.Files))
	s.append(1)
	s.seal()
	report := s.verify(nil)
	require.Equal(t, audit.Report{Problems: []string{}, Entries: 4, SealedCalls: 1, Head: report.Head}, report)
	require.Equal(t, "Entry 1 was altered.", s.found("UPDATE audit_entries SET target = '' WHERE id = 1", nil))
}

func TestAHeadIsReadAsPeopleKeepIt(t *testing.T) {
	head := audit.Head{Position: 12, Hash: []byte(strings.Repeat("\xab", 32))}
	plain := head.String()
	for _, kept := range []string{plain, "\uFEFF" + plain + "\r\n", strings.ToUpper(plain), plain[:40] + "\n " + plain[40:], `"` + plain + `"`} {
		read, err := audit.ParseHead(kept)
		require.NoError(t, err)
		require.Equal(t, head, read)
	}
	_, err := audit.ParseHead(plain[:60])
	require.ErrorContains(t, err, "64 hex digits")
}
