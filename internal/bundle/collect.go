package bundle

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const (
	unpackRatio  = 4
	maxFiles     = 10_000
	maxPathBytes = 1024
	maxNameBytes = 255
	// maxEntries also counts folders and clutter, which cost time though they are not kept.
	maxEntries = 200_000
)

// Limits bound what a bundle may hold once unpacked.
type Limits struct {
	Bytes int64
	Files int
	// Reserve, if set, is told an archive's unpacked size before any of it is kept, and may wait or refuse.
	Reserve func(bytes int64) error
}

// LimitsFor gives the limits that go with the largest archive a server accepts.
func LimitsFor(maxArchiveBytes int64) Limits {
	return Limits{Bytes: unpackRatio * maxArchiveBytes, Files: maxFiles}
}

// clutter is what editors, archivers and tools leave in a folder.
var clutter = []string{
	"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini",
	".git", "__pycache__", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache",
}

func isClutter(name string) bool {
	return slices.Contains(clutter, name) || strings.HasPrefix(name, "._")
}

// entry is one item of an archive or folder, as its source describes it.
type entry struct {
	name string
	mode fs.FileMode
	size int64
	open func() (io.ReadCloser, error)
}

// collector applies the same rules to every source of files.
type collector struct {
	limits  Limits
	files   Files
	bytes   int64
	entries int
}

func newCollector(limits Limits) *collector { return &collector{limits: limits, files: Files{}} }

// admit checks an entry without reading it. It returns the path to keep it under, or "" to drop it.
func (c *collector) admit(e entry) (string, error) {
	if c.entries++; c.entries > maxEntries {
		return "", c.tooManyFiles()
	}
	name, err := cleanPath(e.name)
	_, taken := c.files[name]
	switch {
	case err != nil:
		return "", err
	case e.mode.IsDir() || strings.HasSuffix(e.name, `\`) || slices.ContainsFunc(strings.Split(name, "/"), isClutter):
		return "", nil
	case !e.mode.IsRegular():
		return "", invalid(name, "is a link or a device. Put a copy of the file in its place.")
	case name == ".":
		return "", invalid(e.name, "is not a file's name.")
	case taken:
		return "", invalid(name, "is in the bundle twice. Pack the folder again.")
	case len(c.files) >= c.limits.Files:
		return "", c.tooManyFiles()
	case e.size < 0 || e.size > c.limits.Bytes-c.bytes:
		return "", c.tooLarge()
	}
	c.bytes += e.size
	c.files[name] = nil
	return name, nil
}

// load reads an admitted entry.
func (c *collector) load(name string, e entry) error {
	r, err := e.open()
	if err != nil {
		return unreadable(name, err)
	}
	defer func() { _ = r.Close() }()
	content := make([]byte, e.size)
	if _, err := io.ReadFull(r, content); err != nil {
		return unreadable(name, err)
	}
	// Reading to the end is what verifies a checksum.
	if n, err := io.CopyN(io.Discard, r, 1); n > 0 {
		return invalid(name, "is longer than its stated size.")
	} else if !errors.Is(err, io.EOF) {
		return unreadable(name, err)
	}
	c.files[name] = content
	return nil
}

// addAll admits every entry before it reads any, so that a refusal costs no memory.
func (c *collector) addAll(entries ...entry) error {
	kept := map[string]entry{}
	for _, e := range entries {
		name, err := c.admit(e)
		if err != nil {
			return err
		}
		if name != "" {
			kept[name] = e
		}
	}
	if err := c.reserve(c.bytes); err != nil {
		return err
	}
	for name, e := range kept {
		if err := c.load(name, e); err != nil {
			return err
		}
	}
	return nil
}

// reserve asks once.
func (c *collector) reserve(bytes int64) error {
	ask := c.limits.Reserve
	if c.limits.Reserve = nil; ask == nil {
		return nil
	}
	return ask(bytes)
}

func (c *collector) finish() (Files, error) {
	if len(c.files) == 0 {
		return nil, fault.New(fault.InvalidSkill, "The bundle holds no files.")
	}
	for name := range c.files {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if _, ok := c.files[dir]; ok {
				return nil, invalid(dir, "is both a file and a folder. Rename one of them.")
			}
		}
	}
	return c.files, nil
}

// cleanPath gives the one spelling of a path, whichever system wrote it.
func cleanPath(raw string) (string, error) {
	name := strings.ReplaceAll(raw, `\`, "/")
	parts := strings.Split(name, "/")
	hasDrive := len(name) > 2 && name[1:3] == ":/"
	switch {
	case len(name) > maxPathBytes || slices.ContainsFunc(parts, func(p string) bool { return len(p) > maxNameBytes }):
		return "", invalid(raw, "is too long a path. Shorten it.")
	case !utf8.ValidString(name):
		return "", invalid(raw, "is not named in UTF-8. Rename it, or pack the folder with a tool that writes UTF-8 names.")
	case strings.ContainsFunc(name, unicode.IsControl):
		return "", invalid(raw, "has a control character in its name. Rename it.")
	case path.IsAbs(name) || hasDrive || slices.Contains(parts, ".."):
		return "", invalid(raw, "leads outside the bundle. Pack the skill's folder from inside it.")
	}
	return norm.NFC.String(path.Clean(name)), nil
}

func invalid(name, problem string) *fault.Error {
	return fault.New(fault.InvalidSkill, "%q %s", text.Clip(name, 120), problem)
}

func unreadable(name string, err error) error {
	return invalid(name, "cannot be read: "+err.Error()+".").Because(err)
}

func (c *collector) tooManyFiles() error {
	return fault.New(fault.TooLarge, "The bundle holds more than %d files. Leave out what the skill does not need.", c.limits.Files)
}

func (c *collector) tooLarge() error {
	return fault.New(fault.TooLarge, "The bundle unpacks to more than %d bytes. Leave out what the skill does not need.", c.limits.Bytes)
}
