package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// The cases share one cluster, since making it is the slow part.
func TestRecovery(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := mustStart(t, dir)
	mustQuery(t, first, "CREATE TABLE kept AS SELECT 'yes' AS v; TABLE kept")
	pidPath := filepath.Join(first.homePath(), pidFile)
	oldPidFile, err := os.ReadFile(pidPath)
	require.NoError(t, err)
	require.NoError(t, first.Stop())

	survivesAKill := func(t *testing.T, c *Cluster) {
		t.Helper()
		started := mustQuery(t, c, "SELECT pg_postmaster_start_time()")
		require.NoError(t, syscall.Kill(postmaster(t, c), syscall.SIGKILL))
		require.Eventually(t, func() bool {
			again, err := query(c, "SELECT pg_postmaster_start_time() FROM kept")
			return err == nil && again != started
		}, patience, pollInterval)
	}

	t.Run("a PostgreSQL that dies is started again", func(t *testing.T) {
		survivesAKill(t, mustStart(t, dir))
	})

	t.Run("one that outlived its server is adopted and watched", func(t *testing.T) {
		server, _ := startServer(t, dir)
		_, err := Start(t.Context(), dir, quiet)
		require.ErrorContains(t, err, "another Skillyard server")
		require.NoError(t, server.Process.Kill())
		require.Error(t, server.Wait())
		orphan, err := os.ReadFile(pidPath)
		require.NoError(t, err)

		c := mustStart(t, dir)
		require.True(t, strings.HasPrefix(string(orphan), fmt.Sprintln(postmaster(t, c))))
		survivesAKill(t, c)
	})

	t.Run("one started by hand is adopted and stopped", func(t *testing.T) {
		binaries, err := first.findBinaries(t.Context(), 0)
		require.NoError(t, err)
		home, err := os.Open(first.homePath())
		require.NoError(t, err)
		defer func() { _ = home.Close() }()
		byHand := first.command(t.Context(), filepath.Join(binaries, "postgres"), "-D", first.pathForPostgres(dataName))
		byHand.ExtraFiles = []*os.File{home}
		require.NoError(t, byHand.Start())
		require.Eventually(t, func() bool {
			content, _ := os.ReadFile(pidPath)
			return strings.Contains(string(content), "ready")
		}, patience, pollInterval)

		c := mustStart(t, dir)
		require.Equal(t, byHand.Process.Pid, postmaster(t, c))
		require.NoError(t, c.Stop())
		require.NoError(t, byHand.Wait())
	})

	t.Run("Ctrl-C leaves the server time to drain", func(t *testing.T) {
		server, lines := startServer(t, dir)
		require.NoError(t, syscall.Kill(-server.Process.Pid, syscall.SIGINT))
		lines.Scan()
		require.Equal(t, "<nil>", lines.Text())
		require.NoError(t, server.Wait())
		require.NoFileExists(t, pidPath)
	})

	t.Run("stale pid files are no obstacle and harm nobody", func(t *testing.T) {
		bystander := first.command(t.Context(), "/bin/sleep", "600")
		require.NoError(t, bystander.Start())
		_, rest, _ := strings.Cut(string(oldPidFile), "\n")
		for _, content := range []string{fmt.Sprintln(bystander.Process.Pid) + rest, "", "\x00\x00\x00"} {
			for _, path := range []string{pidPath, filepath.Join(first.homePath(), socketName+".lock")} {
				require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
				if first.owner != nil {
					require.NoError(t, os.Chown(path, int(first.owner.Uid), int(first.owner.Gid)))
				}
			}
			c := mustStart(t, dir)
			require.Equal(t, "yes", mustQuery(t, c, "TABLE kept"))
			require.NoError(t, c.Stop())
		}
		require.NoError(t, bystander.Process.Kill())
		var exit *exec.ExitError
		require.ErrorAs(t, bystander.Wait(), &exit)
		require.Equal(t, "signal: killed", exit.String())
	})
}
