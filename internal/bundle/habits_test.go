package bundle

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestAnOldWindowsZipIsReadAndItsSizeReservedFirst(t *testing.T) {
	archive, err := Files{"caf\x82.md": []byte("1234"), "skill.yaml": []byte("56")}.Zip()
	require.NoError(t, err)
	var reserved []int64
	limits := LimitsFor(1 << 20)
	limits.Reserve = func(bytes int64) error {
		reserved = append(reserved, bytes)
		return nil
	}
	files, err := ReadArchive(archive, limits)
	require.NoError(t, err)
	require.Equal(t, []string{"café.md", "skill.yaml"}, files.Paths())
	require.Equal(t, []int64{6}, reserved)
}

func TestAVirtualEnvironmentIsLeftOutWhateverItsName(t *testing.T) {
	files, err := ReadFS(fstest.MapFS{"skill.yaml": {}, "env/pyvenv.cfg": {}, "env/bin/python": {}}, LimitsFor(1<<20))
	require.NoError(t, err)
	require.Equal(t, []string{"skill.yaml"}, files.Paths())
}
