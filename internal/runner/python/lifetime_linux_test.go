package python

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/sandbox"
)

// daemon leaves behind a process that has shed its parent and its session.
const daemon = `
def run():
    if os.fork() == 0:
        os.setsid()
        if os.fork(): os._exit(0)
        ctypes.CDLL(None).prctl(15, b"daemon")
        time.sleep(600)
    hold()
`

func TestNothingOutlivesItsCall(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		s := newTagged(daemon)
		finish := s.start(t.Context(), runner, `{}`)
		s.await(t, "daemon", 1)
		s.await(t, "held", 1)
		requireData(t, `null`, finish())
		require.Empty(t, s.processes("daemon"))

		ctx, cancel := context.WithCancel(t.Context())
		finish = s.start(ctx, runner, `{}`)
		s.await(t, "daemon", 1)
		cancel()
		s.await(t, "daemon", 0)
		reply := finish()
		require.Equal(t, gateway.Unknown, reply.Outcome)
		require.Equal(t, fault.Timeout, reply.Err.Code)

		crash := newTagged(strings.Replace(daemon, "hold()", "os.wait(); os._exit(5)", 1))
		requireFailure(t, "status 5", run(runner, crash.Program, `{}`))
		require.Empty(t, crash.processes("daemon"))
	})
}

func TestCloseEndsCallsAndRemovesFiles(t *testing.T) {
	temp := publicTempDir(t)
	t.Setenv("TMPDIR", temp)
	runner, s := newRunner(t, confined(), Config{}), newTagged(daemon)
	finish := s.start(t.Context(), runner, `{}`)
	s.await(t, "daemon", 1)
	require.Len(t, entries(t, temp), 1)
	runner.Close()
	require.Empty(t, s.processes(""))
	require.Empty(t, entries(t, temp))
	require.Equal(t, gateway.Unknown, finish().Outcome)
}

func TestPrivateTempFolderAndStrictUmask(t *testing.T) {
	private := publicTempDir(t)
	require.NoError(t, os.Chmod(private, 0o700))
	t.Setenv("TMPDIR", private)
	t.Chdir(private)
	defer syscall.Umask(syscall.Umask(0o077))
	requireData(t, `1`, run(newRunner(t, sandbox.New(sandbox.Config{}), Config{}), body("return 1"), `{}`))
}

func TestEverythingDiesWithTheServer(t *testing.T) {
	const holdOnly = "def run(): hold()"
	if tag := os.Getenv("TEST_SERVER_TAG"); tag != "" {
		off := os.Getenv("TEST_SERVER_OFF") == "true"
		code := map[bool]string{false: daemon, true: holdOnly}[off]
		run(newRunner(t, sandbox.New(sandbox.Config{Off: off}), Config{}), withTag(tag, code).Program, `{}`)
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	for _, off := range []bool{false, true} {
		s, temp := newTagged(""), publicTempDir(t)
		t.Setenv("TMPDIR", temp)
		server := exec.CommandContext(t.Context(), self, "-test.run", "^"+t.Name()+"$")
		server.Env = append(os.Environ(), "TEST_SERVER_TAG="+s.tag, "TEST_SERVER_OFF="+strconv.FormatBool(off))
		require.NoError(t, server.Start())
		groups := cgroupsOf(s.await(t, "held", 1)[0])
		require.NoError(t, server.Process.Kill())
		require.Error(t, server.Wait())
		s.await(t, "", 0)

		left := entries(t, temp)
		require.Len(t, left, 1)
		requireData(t, `1`, run(newRunner(t, confined(), Config{}), body("return 1"), `{}`))
		require.NoDirExists(t, left[0])
		for _, dir := range groups {
			require.Eventually(t, func() bool { // A dying process may have kept it from the first sweep.
				if next, err := sandbox.NewCgroups(); err == nil {
					_ = next.Close()
				}
				_, err := os.Stat(filepath.Dir(dir))
				return os.IsNotExist(err)
			}, patience, grace/100)
		}
	}
}

func TestADeadInterpreterIsReplaced(t *testing.T) {
	runner, s := newRunner(t, confined(), Config{}), newTagged("def run(wait=False):\n if wait: hold()\n return 1")
	killInterpreter := func() {
		for _, pid := range s.processes("python") {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	for range 3 {
		requireData(t, `1`, run(runner, s.Program, `{}`))
		killInterpreter()
	}
	finish := s.start(t.Context(), runner, `{"wait":true}`)
	s.await(t, "held", 1)
	killInterpreter()
	s.await(t, "held", 0)
	require.True(t, finish().Outcome.Unhealthy())
	requireData(t, `1`, run(runner, s.Program, `{}`))
}

func entries(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	return paths
}
