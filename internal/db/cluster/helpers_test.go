package cluster

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const (
	serverDirVariable = "CLUSTER_TEST_SERVER_DIR"
	patience          = time.Minute
)

var quiet = slog.New(slog.DiscardHandler)

// TestMain lets the test binary stand in for a server that can be killed or interrupted.
func TestMain(m *testing.M) {
	if dir := os.Getenv(serverDirVariable); dir != "" {
		fmt.Println(actAsServer(dir))
		return
	}
	m.Run()
}

// actAsServer waits for Ctrl-C, then finishes some work on a connection that it opened earlier.
func actAsServer(dir string) error {
	ctx := context.Background()
	interrupted, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	c, err := StartThrowaway(ctx, dir, quiet)
	if err != nil {
		return err
	}
	defer func() { _ = c.Stop() }()
	conn, err := pgx.Connect(ctx, c.URL())
	if err != nil {
		return err
	}
	fmt.Println("ready")
	<-interrupted.Done()
	_, err = conn.Exec(ctx, "SELECT pg_sleep(0.3)")
	return err
}

// startServer runs actAsServer in a process group of its own, as a shell would.
func startServer(t *testing.T, dir string) (*exec.Cmd, *bufio.Scanner) {
	t.Helper()
	server := exec.CommandContext(t.Context(), os.Args[0])
	server.Env = append(os.Environ(), serverDirVariable+"="+dir)
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	require.Equal(t, "ready", lines.Text())
	return server, lines
}

func mustStart(t *testing.T, dir string) *Cluster {
	t.Helper()
	c, err := StartThrowaway(t.Context(), dir, quiet)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Stop()) })
	return c
}

func query(c *Cluster, sql string) (value string, err error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, c.URL())
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func mustQuery(t *testing.T, c *Cluster, sql string) string {
	t.Helper()
	value, err := query(c, sql)
	require.NoError(t, err)
	return value
}

func postmaster(t *testing.T, c *Cluster) int {
	t.Helper()
	pid, err := c.readNumber(pidFile)
	require.NoError(t, err)
	return pid
}
