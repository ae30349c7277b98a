package origin

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
)

// tally decides, from names and sizes alone, what a fetch takes. Every kind has the same rules.
type tally struct {
	limits  Limits
	entries int
	bytes   int64
	files   bundle.Files
	leftOut []LeftOut
}

func newTally(limits Limits) *tally { return &tally{limits: limits, files: bundle.Files{}} }

// see counts a file or folder, and returns its clean path, or "" to pass it over.
func (t *tally) see(raw string) (string, error) {
	if t.entries++; t.entries > t.limits.entries() || len(t.leftOut) > t.limits.Files {
		return "", tooManyFiles(t.limits)
	}
	name, err := bundle.KeptAs(raw)
	if err != nil {
		t.leave(raw, fault.From(err).Message)
	}
	return name, nil
}

// take makes room for a file, or leaves it out.
func (t *tally) take(name string, size int64) (bool, error) {
	switch {
	case size < 0 || size > t.limits.FileBytes:
		t.leave(name, fault.TooBig("It", t.limits.FileBytes).Message)
	case t.files.Has(name):
		t.leave(name, "Another file has the same name, spelled another way.")
	case len(t.files) >= t.limits.Files:
		return false, tooManyFiles(t.limits)
	case size > t.limits.Bytes-t.bytes:
		return false, fault.TooBig("The source", t.limits.Bytes)
	default:
		t.bytes += size
		t.files[name] = nil
		return true, nil
	}
	return false, nil
}

// drop undoes take.
func (t *tally) drop(name, reason string) {
	delete(t.files, name)
	t.leave(name, reason)
}

func (t *tally) leave(name, reason string) {
	// A name that was refused must still be fit to store and show.
	name = strings.ToValidUTF8(strings.ReplaceAll(name, "\x00", ""), "\uFFFD")
	t.leftOut = append(t.leftOut, LeftOut{Path: name, Reason: reason})
}

func (t *tally) snapshot(revision string) Snapshot {
	for name := range t.files {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if t.files.Has(dir) {
				t.drop(dir, "It is both a file and a folder.")
			}
		}
	}
	slices.SortFunc(t.leftOut, func(a, b LeftOut) int { return strings.Compare(a.Path, b.Path) })
	return Snapshot{Revision: revision, Files: t.files, LeftOut: t.leftOut}
}

// listed is a file that was taken and is yet to be read.
type listed struct {
	// name is its path in the snapshot, and key its path at the origin.
	name, key string
	size      int64
	// stamp changes when the content does.
	stamp string
}

// revision sums up a listing.
func (t *tally) revision(files []listed) string {
	sum := sha256.New()
	for _, f := range files {
		sum.Write(fmt.Appendf(nil, "%q %d %q\n", f.name, f.size, f.stamp))
	}
	sum.Write(fmt.Appendf(nil, "%q", t.leftOut))
	return hex.EncodeToString(sum.Sum(nil)[:20])
}

func tooManyFiles(limits Limits) error {
	return fault.New(fault.TooLarge, "The source holds more than the limit of %d files. Link only the folder that has the skills.", limits.Files)
}

var errChanged = errors.New("it changed while it was being read")

// readExactly reads a file that was listed with that size.
func readExactly(r io.Reader, size int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, size+1))
	if err == nil && int64(len(content)) != size {
		err = errChanged
	}
	return content, err
}
