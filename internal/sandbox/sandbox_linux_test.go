package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
)

// onlyOnPath makes a shell script, which any user can run, the only program on PATH.
func onlyOnPath(t *testing.T, name, script string) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "skillyard-test-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755))
	for _, each := range []string{dir, filepath.Dir(path), path} {
		require.NoError(t, os.Chmod(each, 0o755))
	}
	t.Setenv("PATH", filepath.Dir(path))
	return path
}

func requireUnavailable(t *testing.T, err error, phrases ...string) {
	t.Helper()
	require.True(t, fault.Is(err, fault.Unavailable), err)
	for _, phrase := range phrases {
		require.ErrorContains(t, err, phrase)
	}
}

func TestThisHostRunsCode(t *testing.T) {
	sb := New(Config{})
	require.NoError(t, sb.Err())
	require.False(t, sb.Off())
	require.NoError(t, sb.try("import os; assert not os.path.exists('/etc/passwd') and os.getuid() != 0"))
}

func TestMissingBubblewrapNamesTheFix(t *testing.T) {
	onlyOnPath(t, "other", "")
	sb := New(Config{})
	requireUnavailable(t, sb.Err(), "Install the bubblewrap package", "--sandbox=off")
	_, err := sb.Start(Spec{})
	require.Equal(t, sb.Err(), err)

	off := New(Config{Off: true})
	require.NoError(t, off.Err())
	require.True(t, off.Off())
}

func TestForbiddenNamespacesNameTheFix(t *testing.T) {
	onlyOnPath(t, "bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
	requireUnavailable(t, New(Config{}).Err(), "uid map: Permission denied", "user namespaces", "AppArmor", "--sandbox=off")
}

func TestOtherSystemsNameTheFix(t *testing.T) {
	requireUnavailable(t, new(Sandbox).probe("", "darwin"), "needs Linux", "--sandbox=off")
}

func TestAnUnusablePythonNamesTheFix(t *testing.T) {
	requireUnavailable(t, New(Config{Python: "/no/python"}).Err(), "/no/python", "Install the python3 package")
	requireUnavailable(t, New(Config{Python: onlyOnPath(t, "python3", "echo hello")}).Err(), "it is not Python")
}

func TestShimsAreNotCandidates(t *testing.T) {
	shim := onlyOnPath(t, "shims/python3", "")
	require.NotContains(t, systemPythons(), shim)
	plain := onlyOnPath(t, "bin/python3", "")
	require.Contains(t, systemPythons(), plain)
}

func TestStopKillsAProcessThatWillNotExit(t *testing.T) {
	process, err := New(Config{}).Start(Spec{Args: []string{"-c", "import time; time.sleep(600)"}})
	require.NoError(t, err)
	process.Stop(0)
	require.ErrorContains(t, process.err, "killed")
}
