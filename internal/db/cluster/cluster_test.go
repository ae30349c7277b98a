package cluster

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPrivateDurableClusterInAnAwkwardFolder(t *testing.T) {
	t.Parallel()
	closed := t.TempDir()
	require.NoError(t, os.Chmod(closed, 0o700))
	dir := filepath.Join(closed, `Zoë's "data", $HOME & 100%`, strings.Repeat("long ", 40))
	c, err := Start(t.Context(), dir, quiet)
	require.NoError(t, err)
	defer func() { require.NoError(t, c.Stop()) }()

	for setting, want := range map[string]string{
		"fsync": "on", "synchronous_commit": "on", "full_page_writes": "on", "data_checksums": "on",
		"server_encoding": "UTF8", "listen_addresses": "",
	} {
		require.Equal(t, want, mustQuery(t, c, "SHOW "+setting), setting)
	}
	require.Equal(t, "é", mustQuery(t, c, "SELECT lower('É')"))
	for _, path := range []string{closed, c.homePath(), filepath.Join(c.homePath(), socketName)} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o700), info.Mode().Perm(), path)
	}

	_, err = Start(t.Context(), dir, quiet)
	require.ErrorContains(t, err, "another Skillyard server is using "+dir)
	mustQuery(t, c, "CREATE TABLE kept AS SELECT 'yes' AS v; TABLE kept")

	require.NoError(t, c.Stop())
	require.NoFileExists(t, filepath.Join(c.homePath(), pidFile))

	moved, err := os.MkdirTemp("", "a b+c&")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(moved)) })
	require.NoError(t, os.CopyFS(moved, os.DirFS(dir)))
	require.Equal(t, "yes", mustQuery(t, mustStart(t, moved), "TABLE kept"))
}

func TestAHalfMadeClusterIsMadeAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	draft := filepath.Join(dir, "postgres", draftName)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for pause(ctx, pollInterval/10) {
			if _, err := os.Stat(filepath.Join(draft, "PG_VERSION")); err == nil {
				cancel()
			}
		}
	}()
	_, err := StartThrowaway(ctx, dir, quiet)
	require.ErrorIs(t, err, context.Canceled)
	require.DirExists(t, draft)

	require.Equal(t, "1", mustQuery(t, mustStart(t, dir), "SELECT 1"))
	require.NoDirExists(t, draft)
}

func TestDataThatCannotBeStartedIsExplainedAndKept(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, mustStart(t, dir).Stop())
	for _, c := range []struct{ file, content, words string }{
		{"PG_VERSION", "99\n", "needs PostgreSQL 99, which is not installed"},
		{"PG_VERSION", "", "is damaged"},
		{"postgresql.auto.conf", "no_such_setting = 1\n", "no_such_setting"},
	} {
		path := filepath.Join(dir, "postgres", dataName, c.file)
		original, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte(c.content), 0o600))
		_, err = Start(t.Context(), dir, quiet)
		require.ErrorContains(t, err, c.words)
		require.NoError(t, os.WriteFile(path, original, 0o600))
	}
	mustStart(t, dir)

	_, err := Start(t.Context(), filepath.Join(dir, "server.lock"), quiet)
	require.ErrorContains(t, err, "choose another with --data")
}
