package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// machine is a PATH that holds only stand-ins, so that no test installs anything.
type machine string

// newMachine lacks only bubblewrap, which its package manager, if it has one, provides.
func newMachine(t *testing.T, uid, manager string) machine {
	t.Helper()
	m := machine(t.TempDir())
	m.add(t, "uname", "echo Linux")
	m.add(t, "id", "echo "+uid)
	for _, name := range []string{"env", "ln"} {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(string(m), name)))
	}
	if manager != "" {
		m.add(t, manager, `echo "ran ${0##*/} $*"; case "$*" in *bubblewrap) ln -s id "$PATH/bwrap";; esac`)
	}
	return m
}

func (m machine) add(t *testing.T, name, script string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(string(m), name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func (m machine) setUp() (string, error) {
	if _, err := os.ReadFile("setup.sh"); err != nil { // tells the test cache about the script
		return "", err
	}
	cmd := exec.Command("./setup.sh", "run")
	cmd.Env = []string{"PATH=" + string(m)}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestSaysWhatIsMissingAndInstallsOnlyThat(t *testing.T) {
	for _, manager := range []string{"apt-get", "dnf", "pacman", "apk", "zypper", "brew"} {
		m := newMachine(t, "0", manager)
		out, err := m.setUp()
		require.NoError(t, err, out)
		require.Regexp(t, "(?s)^Skillyard needs: bubblewrap. Installing with "+manager+": bubblewrap\n.*ran "+manager+" .* bubblewrap\n$", out)

		out, err = m.setUp()
		require.NoError(t, err)
		require.Empty(t, out)
	}
}

func TestAnOrdinaryUserInstallsThroughSudo(t *testing.T) {
	m := newMachine(t, "1000", "dnf")
	m.add(t, "sudo", `[ "$1" = -n ] && exit; echo "as root"; exec "$@"`)
	out, err := m.setUp()
	require.NoError(t, err, out)
	require.Contains(t, out, "as root\nran dnf install -y bubblewrap")
}

func TestWhatCannotBeInstalledIsExplained(t *testing.T) {
	denied, broken, useless := newMachine(t, "1000", "dnf"), newMachine(t, "0", ""), newMachine(t, "0", "")
	denied.add(t, "sudo", "exit 1")
	broken.add(t, "dnf", "exit 1")
	useless.add(t, "dnf", "exit 0")
	for m, words := range map[machine]string{
		newMachine(t, "1000", "apk"): "Ask an administrator to run this, then try again:\n    apk add --no-cache bubblewrap",
		newMachine(t, "0", ""):       "Install those yourself",
		denied:                       "sudo is not available to you",
		broken:                       "dnf could not install bubblewrap",
		useless:                      "Still missing after the install: bubblewrap",
	} {
		out, err := m.setUp()
		require.Error(t, err)
		require.Contains(t, out, words)
	}
}

func TestMacOSNeedsNoBubblewrap(t *testing.T) {
	m := newMachine(t, "501", "brew")
	m.add(t, "uname", "echo Darwin")
	m.add(t, "python3", "exit 0")
	out, err := m.setUp()
	require.NoError(t, err)
	require.Empty(t, out)
}
