package db_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/db/dbtest"
	"skillyard/migrations"
)

func migration(sql string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte("-- +goose Up\n" + sql + "\n")}
}

func TestServersThatStartTogetherMigrateOnce(t *testing.T) {
	address := dbtest.URL(t)
	var servers errgroup.Group
	for range 4 {
		d := dbtest.Connect(t, address)
		servers.Go(func() error { return d.Migrate(t.Context(), migrations.Files) })
	}
	require.NoError(t, servers.Wait())

	files, err := migrations.Files.ReadDir(".")
	require.NoError(t, err)
	var applied int
	row := dbtest.Connect(t, address).Pool.QueryRow(t.Context(), "SELECT count(*) FROM goose_db_version WHERE version_id > 0")
	require.NoError(t, row.Scan(&applied))
	require.Len(t, files, applied)
}

func TestAFailedMigrationLeavesNoTraceAndAnOldReleaseIsRefused(t *testing.T) {
	d := dbtest.Connect(t, dbtest.URL(t))
	files := fstest.MapFS{
		"1_a.sql": migration("CREATE TABLE a ();"),
		"2_b.sql": migration("CREATE TABLE b ();\nSELECT 1/0;"),
	}
	require.ErrorContains(t, d.Migrate(t.Context(), files), "division by zero")

	files["2_b.sql"] = migration("CREATE TABLE b ();")
	require.NoError(t, d.Migrate(t.Context(), files))

	delete(files, "2_b.sql")
	require.ErrorContains(t, d.Migrate(t.Context(), files), "run a newer release")
}
