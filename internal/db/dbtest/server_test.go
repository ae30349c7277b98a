package dbtest_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
)

func TestAKilledTestLeavesNothingBehind(t *testing.T) {
	const childVariable = "DBTEST_WAIT_TO_BE_KILLED"
	if os.Getenv(childVariable) != "" {
		fmt.Println(dbtest.URL(t))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Parallel()
	temp := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1", "TMPDIR="+temp)
	_, err := child.StdinPipe()
	require.NoError(t, err)
	stdout, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	address, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), strings.TrimSpace(address))
	require.NoError(t, err)

	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())
	require.Eventually(t, func() bool {
		left, err := os.ReadDir(temp)
		return err == nil && len(left) == 0 && conn.Ping(t.Context()) != nil
	}, time.Minute, 20*time.Millisecond)
}
