package db_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
)

const (
	patience = 30 * time.Second
	tick     = 5 * time.Millisecond
)

// replica reads one number through a cache.
type replica struct {
	*db.DB
	t     *testing.T
	cache *db.Cache[string, int]
}

// twoReplicas returns once both listen for changes, which moves the generation off zero.
func twoReplicas(t *testing.T) (writer, reader replica) {
	t.Helper()
	address := dbtest.URL(t)
	open := func() replica {
		d := dbtest.Connect(t, address)
		require.Eventually(t, func() bool { return d.Generation() > 0 }, patience, tick)
		return replica{d, t, db.NewCache[string, int](d, 10)}
	}
	writer, reader = open(), open()
	require.NoError(t, writer.Read(t.Context()).Exec("CREATE TABLE number AS SELECT 1 AS n").Error)
	require.Equal(t, 1, writer.get())
	require.Equal(t, 1, reader.get())
	return writer, reader
}

func (r replica) get() int {
	n, err := r.cache.Get("n", func() (n int, err error) {
		err = r.Pool.QueryRow(r.t.Context(), "TABLE number").Scan(&n)
		return n, err
	})
	require.NoError(r.t, err)
	return n
}

func increment(tx db.Tx) error { return tx.Exec("UPDATE number SET n = n + 1").Error }

func TestAChangeReachesEveryReplica(t *testing.T) {
	writer, reader := twoReplicas(t)
	require.NoError(t, writer.Tx(t.Context(), increment))
	require.Equal(t, 1, reader.get(), "a plain transaction leaves caches alone")

	require.NoError(t, writer.Change(t.Context(), increment))
	require.Equal(t, 3, writer.get())
	require.Eventually(t, func() bool { return reader.get() == 3 }, patience, tick)
}

func TestAReplicaThatWasCutOffCatchesUpAndListensAgain(t *testing.T) {
	writer, reader := twoReplicas(t)
	const listeners = " FROM pg_stat_activity WHERE datname = current_database() AND query IN ('LISTEN skillyard_changes', '-- ping')"
	count := func(what string) (n int) {
		require.NoError(t, writer.Pool.QueryRow(t.Context(), "SELECT count("+what+")"+listeners).Scan(&n))
		return n
	}
	// No notification is sent, as if it had been lost with the connection.
	require.NoError(t, writer.Tx(t.Context(), increment))
	require.Equal(t, 2, count("pg_terminate_backend(pid, 30000)"))
	require.Eventually(t, func() bool { return reader.get() == 2 }, patience, tick)

	require.Eventually(t, func() bool { return count("*") == 2 }, patience, tick)
	require.Equal(t, 2, reader.get())
	require.NoError(t, writer.Change(t.Context(), increment))
	require.Eventually(t, func() bool { return reader.get() == 3 }, patience, tick)
}

func TestAChangeDuringALoadIsNotMissed(t *testing.T) {
	writer, _ := twoReplicas(t)
	_, err := writer.cache.Get("late", func() (int, error) { return 1, writer.Change(t.Context(), increment) })
	require.NoError(t, err)
	n, err := writer.cache.Get("late", func() (int, error) { return 2, nil })
	require.NoError(t, err)
	require.Equal(t, 2, n)
}

func TestFailuresAreNeitherCommittedNorRemembered(t *testing.T) {
	writer, _ := twoReplicas(t)
	broken := errors.New("broken")
	require.ErrorIs(t, writer.Change(t.Context(), func(tx db.Tx) error { return errors.Join(increment(tx), broken) }), broken)

	_, err := writer.cache.Get("n", func() (int, error) { return 99, broken })
	require.ErrorIs(t, err, broken)
	require.Equal(t, 1, writer.get())
}
