package calls_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/audit"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/migrations"
)

type store struct {
	*testing.T
	*db.DB
}

func month(year int, m time.Month) time.Time { return time.Date(year, m, 1, 0, 0, 0, 0, time.UTC) }

func (s store) write(times ...time.Time) error {
	var records []calls.Record
	for _, at := range times {
		records = append(records, calls.Record{ID: gateway.NewCallID(at), StartedAt: at, Outcome: "failed", Trace: []byte(`{}`)})
	}
	batch := &pgx.Batch{}
	calls.QueueRecords(batch, records)
	return s.Pool.SendBatch(s.Context(), batch).Close()
}

func (s store) makeFor(times ...time.Time) error {
	return s.Tx(s.Context(), func(tx db.Tx) error { return calls.MakePartitions(tx, times...) })
}

func (s store) column(sql string) (values []string) {
	s.Helper()
	require.NoError(s, s.Read(s.Context()).Raw(sql).Scan(&values).Error)
	return values
}

func (s store) seal() {
	s.Helper()
	settled, err := audit.SettledSerial(s.Context(), s.DB)
	require.NoError(s, err)
	_, err = audit.Seal(s.Read(s.Context()), settled, time.Now())
	require.NoError(s, err)
}

func (s store) verify() (report audit.Report) {
	s.Helper()
	require.NoError(s, s.Tx(s.Context(), func(tx db.Tx) (err error) {
		report, err = audit.Verify(tx, nil)
		return err
	}))
	return report
}

func (s store) drop(now time.Time) (dropped []string, err error) {
	err = s.Tx(s.Context(), func(tx db.Tx) (err error) {
		dropped, _, err = calls.DropOld(tx, now)
		return err
	})
	return dropped, err
}

// paidCall has every column that a record can have, and its charge.
const paidCall = `
	INSERT INTO teams (slug, name, created_at) VALUES ('buyer', 'Buyer', now()), ('seller', 'Seller', now());
	INSERT INTO accounts (team_id, kind, balance, spent) VALUES (1, 'budget', 83, 7), (1, 'revenue', 0, 0), (2, 'budget', 0, 0), (2, 'revenue', 7, 0);
	UPDATE accounts SET balance = -90 WHERE kind = 'funding';
	INSERT INTO calls (id, started_at, duration_us, team_id, agent_id, user_id, skill_id, version_id, provider_team_id, units, cost, abandoned, outcome,
		authorized_by, trace_id, error, trace, end_user, purpose, consent_id)
	VALUES ('01900000-0000-7000-8000-000000000000', '2024-06-10 02:35:18.4Z', 5, 1, 3, 4, 6, 8, 2, 1, 7, false, 'succeeded',
		'subscription:9', md5(''), '{"code": "NONE"}', '{"task":"数一数"}', 'hash', 'support', 'consent-1');
	INSERT INTO ledger_entries (kind, at, month, day, team_id, provider_team_id, from_account, to_account, amount, units, call_id)
	VALUES ('grant', now(), '2024-06-01', '2024-06-01', 1, NULL, 1, 2, 90, 0, NULL),
		('charge', now(), '2024-06-01', '2024-06-10', 1, 2, 2, 5, 7, 1, '01900000-0000-7000-8000-000000000000')`

func TestTheUpgradeKeepsEveryRecordWhereItLies(t *testing.T) {
	t.Parallel()
	s := store{t, dbtest.OpenAt(t, 49)}
	ahead := month(2101, time.March).Add(-time.Microsecond)
	require.NoError(t, s.write(month(2020, time.May), time.Now(), ahead))
	require.NoError(t, s.Read(t.Context()).Exec(paidCall).Error)
	s.seal()
	const records, files = `SELECT c::text FROM calls c ORDER BY id`, `SELECT DISTINCT pg_relation_filenode(relation)::text FROM calls
		JOIN pg_index ON indrelid = calls.tableoid, unnest(ARRAY[indrelid, indexrelid]) relation`
	recordsBefore, filesBefore := s.column(records), s.column(files)

	require.NoError(t, s.Migrate(t.Context(), migrations.Files))
	require.Equal(t, recordsBefore, s.column(records))
	require.Subset(t, s.column(files), filesBefore, "nothing was copied")
	require.Len(t, s.column(files), len(filesBefore)+1, "only the index by outcome was built")
	require.Equal(t, []string{"calls_2101_02"}, s.column(`SELECT DISTINCT tableoid::regclass::text FROM calls`))

	require.NoError(t, s.write(month(2019, time.May)))
	s.seal()
	report := s.verify()
	require.Empty(t, report.Problems)
	require.EqualValues(t, 5, report.SealedCalls, "serials go on from where they were")
	problems, err := ledger.Verify(s.Read(t.Context()))
	require.NoError(t, err)
	require.Empty(t, problems)
}

func TestRacingReplicasMakeAMonthOnceAndWaitForNoCall(t *testing.T) {
	t.Parallel()
	s := store{t, dbtest.Open(t)}
	first, last := month(2101, time.December), month(2102, time.January).Add(-time.Nanosecond)
	require.True(t, calls.LacksPartition(s.write(first)))

	busy, err := s.Pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = busy.Rollback(t.Context()) }()
	_, err = busy.Exec(t.Context(), "LOCK TABLE calls IN ROW EXCLUSIVE MODE")
	require.NoError(t, err)
	var replicas errgroup.Group
	for range 4 {
		replicas.Go(func() error {
			return s.Tx(t.Context(), func(tx db.Tx) error { return calls.MakePartitionsAhead(tx, last.In(time.FixedZone("", 9*3600))) })
		})
	}
	require.NoError(t, replicas.Wait())

	require.NoError(t, s.write(first, last, last.Add(time.Nanosecond)))
	require.Equal(t, []string{"calls_2101_12", "calls_2101_12", "calls_2102_01"}, s.column(`SELECT tableoid::regclass::text FROM calls ORDER BY id`))
	require.Equal(t, []string{calls.LowestID(last).String()}, s.column(`SELECT lowest_call_id('2101-12-31 23:59:59.999Z')::text`))
}

func TestAMonthIsDroppedWhenAllOfItIsDueAndNobodyIsReading(t *testing.T) {
	t.Parallel()
	s := store{t, dbtest.Open(t)}
	january, february, due := month(2101, time.January), month(2101, time.February), month(2101, time.June)
	require.NoError(t, s.makeFor(january, february))
	require.NoError(t, s.write(february.Add(-time.Microsecond), february))
	wantDropped := func(now time.Time, want int) {
		t.Helper()
		dropped, err := s.drop(now)
		require.NoError(t, err)
		require.Len(t, dropped, want)
	}
	wantDropped(due.AddDate(50, 0, 0), 0)
	require.NoError(t, calls.SetRetention(s.Read(t.Context()), 4))
	wantDropped(due.Add(-time.Second), 1)
	require.Len(t, s.column(`SELECT id FROM calls`), 2, "only the first partition went")

	backup, err := s.Pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = backup.Rollback(t.Context()) }()
	_, err = backup.Exec(t.Context(), "SELECT FROM calls")
	require.NoError(t, err)
	_, err = s.drop(due)
	require.ErrorContains(t, err, "until the next run")
	require.NoError(t, backup.Rollback(t.Context()))

	wantDropped(due, 1)
	require.Equal(t, []string{"calls_2101_02"}, s.column(`SELECT tableoid::regclass::text FROM calls`))
	kept, err := calls.ReadRetention(s.Read(t.Context()))
	require.NoError(t, err)
	require.Equal(t, calls.Retention{Months: 4, KeptFrom: february}, kept)
}
