package dbtest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
)

func countTables(t *testing.T, d *db.DB) (count int) {
	t.Helper()
	require.NoError(t, d.Pool.QueryRow(t.Context(), "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").Scan(&count))
	return count
}

func TestDatabasesAreApart(t *testing.T) {
	first, second := dbtest.Open(t), dbtest.Open(t)
	migrated := countTables(t, first)
	require.Greater(t, migrated, 1)

	require.NoError(t, first.Read(t.Context()).Exec("CREATE TABLE scratch ()").Error)
	require.Equal(t, migrated, countTables(t, second))
	require.Zero(t, countTables(t, dbtest.Connect(t, dbtest.URL(t))))
}
