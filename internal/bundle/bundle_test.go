package bundle_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
)

var limits = bundle.Limits{Bytes: 1000, Files: 10}

type item struct {
	name, content string
	link          bool
}

func named(names ...string) (items []item) {
	for _, name := range names {
		items = append(items, item{name: name})
	}
	return items
}

func zipOf(t testing.TB, items []item) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, it := range items {
		header := &zip.FileHeader{Name: it.name, Method: zip.Deflate}
		if it.link {
			header.SetMode(fs.ModeSymlink)
		}
		w, err := archive.CreateHeader(header)
		require.NoError(t, err)
		_, err = w.Write([]byte(it.content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return packed.Bytes()
}

func tarOf(t testing.TB, items []item) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	require.NoError(t, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "as git archive writes"}}))
	for _, it := range items {
		header := &tar.Header{Name: it.name, Size: int64(len(it.content))}
		if it.link {
			header.Typeflag, header.Linkname = tar.TypeLink, "other"
		}
		require.NoError(t, archive.WriteHeader(header))
		_, err := archive.Write([]byte(it.content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, compressed.Close())
	return packed.Bytes()
}

func bothKinds(t testing.TB, items []item) [][]byte {
	return [][]byte{zipOf(t, items), tarOf(t, items)}
}

func TestArchivesAsPeopleMakeThem(t *testing.T) {
	want := bundle.Files{"skill.yaml": []byte("name: a"), "data/é.txt": {}}
	for _, items := range [][]item{
		{{name: "skill.yaml", content: "name: a"}, {name: "data/é.txt"}},
		{{name: "./"}, {name: "./skill.yaml", content: "name: a"}, {name: "./data/é.txt"}},
		{{name: `a\skill.yaml`, content: "name: a"}, {name: `a\data\`}, {name: `a\data\é.txt`}, {name: `a\Thumbs.db`}},
		append(named("x/a/", "x/a/data/e\u0301.txt", "__MACOSX/x/._a", "x/.DS_Store", "x/a/._skill.yaml", "x/a/.git/HEAD", "x/a/__pycache__/a.pyc"),
			item{name: "x/a/skill.yaml", content: "name: a"}, item{name: "x/a/.venv/bin/python", link: true}),
	} {
		for _, archive := range bothKinds(t, items) {
			got, err := bundle.ReadArchive(archive, limits)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
}

func TestRefusedArchives(t *testing.T) {
	many := named(strings.Split("abcdefghijk", "")...)
	for _, tc := range []struct {
		items []item
		code  fault.Code
		want  string
	}{
		{named("../a"), fault.InvalidSkill, "outside"},
		{named(`a\..\..\b`), fault.InvalidSkill, "outside"},
		{named("/a"), fault.InvalidSkill, "outside"},
		{named(`C:\a`), fault.InvalidSkill, "outside"},
		{[]item{{name: "a", link: true}}, fault.InvalidSkill, "link"},
		{named("a", "./a"), fault.InvalidSkill, "twice"},
		{named("a", "a/b/c"), fault.InvalidSkill, "both a file and a folder"},
		{named("a\nb"), fault.InvalidSkill, "control character"},
		{named(strings.Repeat("a", 300)), fault.InvalidSkill, "too long"},
		{named(".DS_Store"), fault.InvalidSkill, "no files"},
		{many, fault.TooLarge, "more than 10 files"},
		{[]item{{name: "a", content: strings.Repeat("0", 600)}, {name: "b", content: strings.Repeat("0", 401)}}, fault.TooLarge, "1000 bytes"},
	} {
		for _, archive := range bothKinds(t, tc.items) {
			_, err := bundle.ReadArchive(archive, limits)
			require.True(t, fault.Is(err, tc.code), "%v: %v", tc.items, err)
			require.ErrorContains(t, err, tc.want)
		}
	}
}

func TestDroppedFilesStillCountInATar(t *testing.T) {
	_, err := bundle.ReadArchive(tarOf(t, []item{{name: ".git/pack", content: strings.Repeat("0", 1<<20)}, {name: "a"}}), limits)
	require.True(t, fault.Is(err, fault.TooLarge))
}

func TestAZipThatUnderstatesASizeIsRefused(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	w, err := archive.CreateRaw(&zip.FileHeader{Name: "a", CompressedSize64: 5000, UncompressedSize64: 5})
	require.NoError(t, err)
	_, err = w.Write(make([]byte, 5000))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	_, err = bundle.ReadArchive(packed.Bytes(), limits)
	require.True(t, fault.Is(err, fault.InvalidSkill))
}

func TestAnArchiveCutShortIsRefused(t *testing.T) {
	for _, archive := range bothKinds(t, []item{{name: "a", content: "text"}, {name: "b", content: "more"}}) {
		for length := range len(archive) {
			_, err := bundle.ReadArchive(archive[:length], limits)
			require.True(t, fault.Is(err, fault.InvalidSkill), "%d bytes: %v", length, err)
		}
	}
}

func TestReadFolder(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a/skill.yaml", ".git/HEAD"} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("text"), 0o644))
	}
	got, err := bundle.ReadFolder(dir, limits)
	require.NoError(t, err)
	require.Equal(t, bundle.Files{"a/skill.yaml": []byte("text")}, got)

	require.NoError(t, os.Symlink("a/skill.yaml", filepath.Join(dir, "link")))
	_, err = bundle.ReadFolder(dir, limits)
	require.ErrorContains(t, err, `"link" is a link`)
	_, err = bundle.ReadFolder(filepath.Join(dir, "missing"), limits)
	require.True(t, fault.Is(err, fault.InvalidSkill))
}

func TestStoredZipsAreExactAndRepeatable(t *testing.T) {
	files := bundle.Files{"only/.DS_Store": {}}
	for i := range 20 {
		files[fmt.Sprint("only/文件", i)] = []byte{0, byte(i)}
	}
	first, err := files.Zip()
	require.NoError(t, err)
	back, err := bundle.Unzip(first)
	require.NoError(t, err)
	require.Equal(t, files, back)
	second, err := back.Zip()
	require.NoError(t, err)
	require.Equal(t, first, second)
	require.Equal(t, files.Digest(), back.Digest())
	require.NotEqual(t, bundle.Files{"ab": []byte("c")}.Digest(), bundle.Files{"a": []byte("bc")}.Digest())
}

func FuzzReadArchive(f *testing.F) {
	for _, archive := range bothKinds(f, []item{{name: "a/b", content: "text"}, {name: `a\c`}}) {
		f.Add(archive)
	}
	f.Fuzz(func(t *testing.T, archive []byte) {
		files, err := bundle.ReadArchive(archive, limits)
		require.True(t, err == nil || fault.Is(err, fault.InvalidSkill) || fault.Is(err, fault.TooLarge))
		size := 0
		for name, content := range files {
			require.True(t, fs.ValidPath(name) && name != ".", name)
			size += len(content)
		}
		require.LessOrEqual(t, int64(size), limits.Bytes)
	})
}
