package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Plain files stand in for the kernel's, since a test cannot be sure of a group of its own.
func TestOnlyAGroupOfTheServersOwnIsRearranged(t *testing.T) {
	dir, self := t.TempDir(), strconv.Itoa(os.Getpid())
	require.NoError(t, writeControl(dir, "cgroup.controllers", "cpu pids"))
	_, err := delegated(dir)
	require.ErrorContains(t, err, "no memory and cpu controllers")

	require.NoError(t, writeControl(dir, "cgroup.controllers", "cpu memory pids"))
	require.NoError(t, writeControl(dir, "cgroup.procs", self+"\n"+strconv.Itoa(os.Getppid())))
	_, err = delegated(dir)
	require.ErrorContains(t, err, "other programs")
	require.NoDirExists(t, filepath.Join(dir, serverLeaf))

	require.NoError(t, writeControl(dir, "cgroup.procs", self))
	for _, own := range []string{dir, filepath.Join(dir, serverLeaf)} {
		parent, err := delegated(own)
		require.NoError(t, err)
		require.Equal(t, dir, parent)
	}
	require.Equal(t, []string{self}, readControl(filepath.Join(dir, serverLeaf), "cgroup.procs"))
	require.Equal(t, []string{"+memory", "+cpu"}, readControl(dir, "cgroup.subtree_control"))
}
