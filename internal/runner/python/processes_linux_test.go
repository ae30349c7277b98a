package python

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/gateway"
	"skillyard/internal/sandbox"
)

// tagged is a skill whose processes the host can tell from all others: its entry file's name is
// on their command lines, and hold() names the calling process "held" and waits for SIGUSR1.
type tagged struct {
	*gateway.Program
	tag string
}

const holdFunction = `
import ctypes, os, signal, time
def hold():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    ctypes.CDLL(None).prctl(15, b"held")
    signal.sigwait([signal.SIGUSR1])
`

func newTagged(code string) tagged { return withTag(rand.Text(), code) }

func withTag(tag, code string) tagged {
	entry := skill("").Manifest.Entry
	entry.File = tag + ".py"
	return tagged{program(entry, map[string][]byte{entry.File: []byte(holdFunction + code)}), tag}
}

// processes lists the skill's live processes whose name starts as given.
func (s tagged) processes(name string) (pids []int) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		if strings.Contains(procFile(pid, "cmdline"), s.tag) && strings.HasPrefix(procFile(pid, "comm"), name) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func procFile(pid int, name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(content)
}

func (s tagged) await(t *testing.T, name string, count int) []int {
	t.Helper()
	require.Eventually(t, func() bool { return len(s.processes(name)) == count }, patience, 5*time.Millisecond)
	return s.processes(name)
}

// start runs a call that will hold. Its finish lets every held process go on.
func (s tagged) start(ctx context.Context, runner *Runner, input string) (finish func() gateway.Reply) {
	done := make(chan gateway.Reply, 1)
	go func() { done <- runUntil(ctx, runner, s.Program, input) }()
	return func() gateway.Reply {
		for _, pid := range s.processes("held") {
			_ = syscall.Kill(pid, syscall.SIGUSR1)
		}
		return <-done
	}
}

// publicTempDir is one that the sandbox's user can reach, unlike t.TempDir.
func publicTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "skillyard-test-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

// withoutNesting is the real sandbox on a host that grants it no capabilities, as Ubuntu does.
func withoutNesting(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	bwrap, err := exec.LookPath("bwrap")
	require.NoError(t, err)
	dir := publicTempDir(t)
	script := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *--cap-add*) exit 1;; esac\nexec %s \"$@\"\n", bwrap)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "bwrap"), []byte(script), 0o700))
	require.NoError(t, os.Chmod(filepath.Join(dir, "bwrap"), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	sb := sandbox.New(sandbox.Config{})
	require.False(t, sb.Nests())
	return sb
}

// inBothSandboxes runs a test as this host allows, and again with a sandbox for each call.
func inBothSandboxes(t *testing.T, test func(*testing.T, *Runner)) {
	t.Helper()
	t.Run("best", func(t *testing.T) { test(t, newRunner(t, confined(), Config{})) })
	t.Run("fallback", func(t *testing.T) { test(t, newRunner(t, withoutNesting(t), Config{})) })
}
