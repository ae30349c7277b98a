// Package origin fetches files from where a team keeps them: a Git repository, an S3 prefix or a folder.
// It keeps nothing between calls. Its errors are faults that may be shown, and hold no credential.
package origin

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
)

// Origin is a place that holds files. It is safe for concurrent use.
type Origin interface {
	// Revision names the present state without reading a file. It changes whenever a file does.
	Revision(ctx context.Context) (string, error)
	// Fetch reads the present files.
	Fetch(ctx context.Context) (Snapshot, error)
}

// Snapshot is an origin's files at one revision, with clutter such as .git dropped. There may be none.
type Snapshot struct {
	// Revision is what Origin.Revision says for as long as nothing changes.
	Revision string
	// Commit is the full hash of the Git commit, and empty for other kinds.
	Commit string
	// Files have paths that start from the folder or prefix that was asked for.
	Files   bundle.Files
	LeftOut []LeftOut
}

// LeftOut is a file or folder that could not be taken. A skill whose folder holds one may be incomplete.
type LeftOut struct {
	Path string
	// Reason is a sentence.
	Reason string
}

// Limits bound one call of Revision or Fetch. Past FileBytes a file is left out; past any other the call fails.
type Limits struct {
	Time time.Duration
	// Bytes bounds the files together, and what is downloaded to get them.
	Bytes     int64
	FileBytes int64
	Files     int
}

// LimitsFor gives the limits that go with the largest upload that a server accepts.
func LimitsFor(maxBundleBytes int64) Limits {
	unpacked := bundle.LimitsFor(maxBundleBytes)
	return Limits{Time: 2 * time.Minute, Bytes: unpacked.Bytes, FileBytes: maxBundleBytes, Files: unpacked.Files}
}

// entriesPerFile is room for folders and clutter, which cost time though they are not kept.
const entriesPerFile = 10

func (l Limits) entries() int { return l.Files * entriesPerFile }

// within runs work until the time limit. If a limit ended it, that is the error, whatever work made of it.
func within[T any](ctx context.Context, limits Limits, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time,
		fault.New(fault.Timeout, "The source took longer than the limit of %s.", limits.Time))
	defer cancel()
	result, err := work(ctx)
	if err == nil {
		return result, nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if f, ok := errors.AsType[*fault.Error](err); ok {
		err = f
	}
	var none T
	return none, err
}

// subfolder cleans a path that someone typed. The top is ".".
func subfolder(field, typed string) (string, error) {
	name := strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/")
	if slices.Contains(strings.Split(name, "/"), "..") {
		return "", fault.Field(field, `The %s cannot have ".." in it.`, field)
	}
	return path.Clean("./" + name), nil
}
