package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWorkspacesOfLiveServersSurviveTheSweep(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	sb := &Sandbox{off: true}
	live, err := sb.NewWorkspace()
	require.NoError(t, err)
	abandoned, err := sb.NewWorkspace()
	require.NoError(t, err)
	require.NoError(t, abandoned.lock.Close())

	next, err := sb.NewWorkspace()
	require.NoError(t, err)
	require.DirExists(t, live.dir)
	require.NoDirExists(t, abandoned.dir)
	require.NoError(t, next.Close())
	require.NoError(t, live.Close())
	require.NoDirExists(t, live.dir)
}

func TestFilesStayInsideTheirFolder(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	workspace, err := (&Sandbox{off: true}).NewWorkspace()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, workspace.Close()) })

	_, err = workspace.Add(map[string][]byte{"../outside": nil})
	require.ErrorContains(t, err, "leads out of its folder")
	left, err := os.ReadDir(workspace.dir)
	require.NoError(t, err)
	require.Empty(t, left)

	dir, err := workspace.Add(map[string][]byte{"a/b.py": nil})
	require.NoError(t, err)
	require.FileExists(t, filepath.Join(dir, "a", "b.py"))
}
