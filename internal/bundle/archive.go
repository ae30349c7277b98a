package bundle

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"skillyard/internal/fault"
)

// tarOverhead is room for one file's headers and padding.
const tarOverhead = 4096

// ReadArchive unpacks a zip or tar.gz that someone uploaded. It drops clutter and any wrapper folder.
func ReadArchive(data []byte, limits Limits) (Files, error) {
	c := newCollector(limits)
	var err error
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		err = c.addZip(data)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		err = c.addTarGz(data)
	default:
		err = fault.New(fault.InvalidSkill, "The bundle is not a zip or tar.gz archive. Pack the skill's folder as one of those.")
	}
	if err != nil {
		return nil, err
	}
	files, err := c.finish()
	if err != nil {
		return nil, err
	}
	return unwrap(files), nil
}

func (c *collector) addZip(data []byte) error {
	// archive/zip loads the whole directory before we can count it.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxEntries {
		return c.tooManyFiles()
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	entries := make([]entry, len(archive.File))
	for i, f := range archive.File {
		if f.Flags&1 != 0 {
			return invalid(f.Name, "is encrypted. Pack the folder without a password.")
		}
		if !utf8.ValidString(f.Name) {
			// The format's default, which every byte string fits.
			f.Name, _ = charmap.CodePage437.NewDecoder().String(f.Name)
		}
		entries[i] = entry{name: f.Name, mode: f.Mode(), size: f.FileInfo().Size(), open: f.Open}
	}
	return c.addAll(entries...)
}

// addTarGz goes through the archive twice, first keeping nothing, so that a refusal costs no memory.
func (c *collector) addTarGz(data []byte) error {
	trial := newCollector(c.limits)
	err := c.walkTarGz(data, func(e entry) error {
		_, err := trial.admit(e)
		return err
	})
	if err != nil {
		return err
	}
	if err := c.reserve(trial.bytes); err != nil {
		return err
	}
	return c.walkTarGz(data, func(e entry) error { return c.addAll(e) })
}

func (c *collector) walkTarGz(data []byte, visit func(entry) error) error {
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return damaged(err)
	}
	unpacked.Multistream(false) // bsdtar pads a piped archive with zeros
	// Dropped entries still have to be inflated, so the stream has a limit of its own.
	stream := &io.LimitedReader{R: unpacked, N: c.limits.Bytes + int64(c.limits.Files+8)*tarOverhead}
	archive := tar.NewReader(stream)
	open := func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }
	for {
		header, err := archive.Next()
		done := errors.Is(err, io.EOF)
		if done {
			_, err = io.Copy(io.Discard, stream) // the checksum comes last
		}
		switch {
		case stream.N <= 0:
			return c.tooLarge()
		case err != nil:
			return damaged(err)
		case done:
			return nil
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		mode := header.FileInfo().Mode()
		if header.Typeflag == tar.TypeLink {
			mode |= fs.ModeSymlink
		}
		if err := visit(entry{name: header.Name, mode: mode, size: header.Size, open: open}); err != nil {
			return err
		}
	}
}

func damaged(err error) error {
	return fault.New(fault.InvalidSkill, "The archive is damaged or cut short (%v). Pack the folder again.", err).Because(err)
}

// unwrap removes the folders that hold every file.
func unwrap(files Files) Files {
	paths := files.Paths()
	first, last := paths[0], paths[len(paths)-1]
	for end := strings.LastIndex(first, "/"); end > 0; end = strings.LastIndex(first[:end], "/") {
		if strings.HasPrefix(last, first[:end+1]) {
			return files.Under(first[:end])
		}
	}
	return files
}
