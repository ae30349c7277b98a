package origin_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/origin"
	"skillyard/internal/origin/origintest"
)

func folder(t testing.TB, root, path string, limits origin.Limits) *origin.Folder {
	f, err := origin.NewFolder(root, path, limits)
	require.NoError(t, err)
	return f
}

func TestFolderTakesFilesAndSaysWhatItLeft(t *testing.T) {
	root := t.TempDir()
	origintest.Write(t, root, files{
		"other/private.txt": "private", "team/a/skill.yaml": "a", "team/cafe\u0301.md": "b", "team/empty": "",
		"team/.git/config": "x", "team/a/__pycache__/a.pyc": "x", "team/env/pyvenv.cfg": "x", "team/a/.skill.yaml.swp": "x", "team/a/skill.yaml~": "x",
		"team/huge.bin": strings.Repeat("x", 1<<20+1), "team/two\nlines": "x",
	})
	for link, target := range (files{"near": "a/skill.yaml", "out": "../other/private.txt", "absolute": root + "/other/private.txt", "away": "../other", "loop": ".", "../escape": t.TempDir()}) {
		require.NoError(t, os.Symlink(target, filepath.Join(root, "team", link)))
	}
	require.NoError(t, syscall.Mkfifo(root+"/team/pipe", 0o666))

	_, kept, leftOut := fetch(t, folder(t, root, " /team/ ", usual))
	require.Equal(t, files{"a/skill.yaml": "a", "near": "a", "caf\u00e9.md": "b", "empty": ""}, kept)
	reasons := files{"out": "outside", "absolute": "outside", "away": "outside", "loop": "link to a folder", "pipe": "pipe", "huge.bin": "1.0 MiB", "two\nlines": "control character"}
	require.Len(t, leftOut, len(reasons))
	for name, reason := range reasons {
		require.Contains(t, leftOut[name], reason, name)
	}

	refused(t, folder(t, root, "escape", usual), fault.Unavailable, "escapes")
	refused(t, folder(t, root, "team/pipe", usual), fault.Unavailable, "not a directory")
	refused(t, folder(t, root, "missing", usual), fault.Unavailable, "no such file")
	_, err := origin.NewFolder(root, `team\..\..`, usual)
	requireField(t, "path", err)
}

func TestFolderRevisionFollowsTheFiles(t *testing.T) {
	dir := t.TempDir()
	f := folder(t, dir, "", usual)
	empty, kept, _ := fetch(t, f)
	require.Empty(t, kept)

	origintest.Write(t, dir, files{"a": "one"})
	first := revision(t, f)
	require.NotEqual(t, empty.Revision, first)
	origintest.Write(t, dir, files{".DS_Store": "x", "a~": "x"})
	require.Equal(t, first, revision(t, f))

	old, err := os.Stat(dir + "/a")
	require.NoError(t, err)
	origintest.Write(t, dir, files{"b": "two"})
	require.NoError(t, os.Chtimes(dir+"/b", old.ModTime(), old.ModTime()))
	require.NoError(t, os.Rename(dir+"/b", dir+"/a"))
	require.NotEqual(t, first, revision(t, f), "replaced by a file of the same size and time")
}

func TestFolderStopsAtItsLimits(t *testing.T) {
	dir := t.TempDir()
	origintest.Write(t, dir, files{"a": "12345", "b": "12345", "c": "12345"})
	fetch(t, folder(t, dir, "", with(func(l *origin.Limits) { l.Files, l.Bytes = 3, 15 })))
	refused(t, folder(t, dir, "", with(func(l *origin.Limits) { l.Files = 2 })), fault.TooLarge, "limit of 2 files")
	refused(t, folder(t, dir, "", with(func(l *origin.Limits) { l.Bytes = 14 })), fault.TooLarge, "limit of 14 B")
	refused(t, folder(t, dir, "", with(func(l *origin.Limits) { l.Time = 0 })), fault.Timeout, "longer than the limit")
}

// awaitContent waits for a signal after which the file has that content.
func awaitContent(t testing.TB, f *origin.Folder, changed <-chan struct{}, name, content string) {
	t.Helper()
	for {
		select {
		case _, open := <-changed:
			require.True(t, open, "the watch ended")
			snapshot, err := f.Fetch(t.Context())
			require.NoError(t, err)
			if string(snapshot.Files[name]) == content {
				return
			}
		case <-time.After(time.Minute):
			require.Fail(t, "no signal", "%s = %q", name, content)
		}
	}
}

func TestWatchSeesEachWayOfSaving(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "skills")
	origintest.Write(t, dir, files{"a/main.py": "0"})
	f := folder(t, dir, "", usual)
	changed, err := f.Watch(t.Context())
	require.NoError(t, err)
	save := func(name, content string) {
		t.Helper()
		origintest.Write(t, dir, files{name: content})
		awaitContent(t, f, changed, name, content)
	}

	save("a/main.py", "in place")
	for _, content := range []string{"by rename", "by rename again"} {
		origintest.Write(t, dir, files{"a/main.py___jb_tmp___": content})
		require.NoError(t, os.Rename(dir+"/a/main.py___jb_tmp___", dir+"/a/main.py"))
		awaitContent(t, f, changed, "a/main.py", content)
	}
	save("b/deep/er/main.py", "in a new folder")
	save("b/deep/er/main.py", "and again")

	require.NoError(t, os.Rename(dir+"/b", dir+"/c"))
	awaitContent(t, f, changed, "c/deep/er/main.py", "and again")
	save("c/deep/er/main.py", "in a renamed folder")
	save("b/deep/er/main.py", "under the old name")
	save("c/deep/er/main.py", "in both")

	require.NoError(t, os.Remove(dir+"/a/main.py"))
	awaitContent(t, f, changed, "a/main.py", "")

	require.NoError(t, os.RemoveAll(dir))
	awaitClosed(t, changed)
	_, err = f.Watch(t.Context())
	require.ErrorContains(t, err, "no such file")
}

func TestWatchEndsWithItsContext(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	changed, err := folder(t, t.TempDir(), "", usual).Watch(ctx)
	stop()
	require.NoError(t, err)
	awaitClosed(t, changed)
}

func awaitClosed(t *testing.T, changed <-chan struct{}) {
	t.Helper()
	for open := true; open; {
		select {
		case _, open = <-changed:
		case <-time.After(time.Minute):
			require.Fail(t, "the watch goes on")
		}
	}
}

// BenchmarkSaveToSnapshot times from saving one file of a hundred skills until all are read again.
func BenchmarkSaveToSnapshot(b *testing.B) {
	dir := b.TempDir()
	for i := range 100 {
		skill := "skill" + strings.Repeat("s", i)
		origintest.Write(b, dir, files{skill + "/skill.yaml": skill, skill + "/main.py": skill, skill + "/README.md": skill})
	}
	f := folder(b, dir, "", usual)
	changed, err := f.Watch(b.Context())
	require.NoError(b, err)
	for b.Loop() {
		content := time.Now().String()
		origintest.Write(b, dir, files{"skill/main.py": content})
		awaitContent(b, f, changed, "skill/main.py", content)
	}
}
