package origin

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/memory"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

var lfsPointer = []byte("version https://git-lfs.github.com/spec/v1\n")

// checkOut reads a commit's files out of a pack.
func (g *Git) checkOut(ctx context.Context, pack []byte, hash plumbing.Hash) (Snapshot, error) {
	if err := weigh(ctx, pack, g.limits); err != nil {
		return Snapshot{}, err
	}
	objects := store{memory.NewStorage(), ctx}
	parser, err := packfile.NewParserWithStorage(packfile.NewScanner(bytes.NewReader(pack)), objects)
	if err != nil {
		return Snapshot{}, err
	}
	if _, err := parser.Parse(); err != nil {
		return Snapshot{}, err
	}
	commit, err := object.GetCommit(objects, hash)
	if err != nil {
		return Snapshot{}, err
	}
	tree, err := commit.Tree()
	if err != nil {
		return Snapshot{}, err
	}
	if g.path != "." {
		if tree, err = tree.Tree(g.path); err != nil {
			return Snapshot{}, fault.New(fault.NotFound, "The repository has no folder %q.", text.Clip(g.path, 120))
		}
	}
	t := newTally(g.limits)
	if err := takeTree(t, objects, tree, ""); err != nil {
		return Snapshot{}, err
	}
	snapshot := t.snapshot(hash.String())
	snapshot.Commit = hash.String()
	return snapshot, nil
}

// store makes go-git's parser, which takes no context, stop at the time limit.
type store struct {
	storer.EncodedObjectStorer
	ctx context.Context
}

// SetEncodedObject keeps an object, while there is time.
func (s store) SetEncodedObject(o plumbing.EncodedObject) (plumbing.Hash, error) {
	if err := s.ctx.Err(); err != nil {
		return plumbing.ZeroHash, err
	}
	return s.EncodedObjectStorer.SetEncodedObject(o)
}

// weigh adds up what a pack would unpack to, keeping none of it, so that a refusal costs no memory.
func weigh(ctx context.Context, pack []byte, limits Limits) error {
	scanner := packfile.NewScanner(bytes.NewReader(pack))
	_, count, err := scanner.Header()
	if err != nil {
		return err
	}
	if int64(count) > int64(limits.entries()) {
		return fault.New(fault.TooLarge, "The repository holds more than the limit of %d files and folders.", limits.entries())
	}
	left, tooBig := uint64(limits.Bytes), fault.TooBig("The unpacked repository", limits.Bytes)
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return err
		}
		size := uint64(header.Length)
		if size > left {
			return tooBig
		}
		var start opening
		if _, _, err := scanner.NextObject(&start); err != nil {
			return err
		}
		if header.Type.IsDelta() {
			// A delta opens with the size of its base, and then that of its result.
			_, n := binary.Uvarint(start)
			result, m := binary.Uvarint(start[max(n, 0):])
			if n <= 0 || m <= 0 {
				return packfile.ErrInvalidDelta
			}
			if size = max(size, result); size > left {
				return tooBig
			}
		}
		left -= size
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// opening keeps the first bytes that are written to it.
type opening []byte

func (o *opening) Write(p []byte) (int, error) {
	*o = append(*o, p[:min(len(p), 2*binary.MaxVarintLen64-len(*o))]...)
	return len(p), nil
}

func takeTree(t *tally, objects storer.EncodedObjectStorer, tree *object.Tree, prefix string) error {
	for _, entry := range tree.Entries {
		name, err := t.see(prefix + entry.Name)
		switch {
		case name == "":
		case entry.Mode == filemode.Submodule:
			t.leave(name, "It is a submodule, and those are not fetched.")
		case entry.Mode == filemode.Symlink:
			t.leave(name, "It is a link. Put a copy of the file in its place.")
		case entry.Mode == filemode.Dir:
			var inner *object.Tree
			if inner, err = object.GetTree(objects, entry.Hash); err == nil {
				err = takeTree(t, objects, inner, prefix+entry.Name+"/")
			}
		default:
			err = takeBlob(t, objects, name, entry.Hash)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func takeBlob(t *tally, objects storer.EncodedObjectStorer, name string, hash plumbing.Hash) error {
	blob, err := object.GetBlob(objects, hash)
	if err != nil {
		return err
	}
	if taken, err := t.take(name, blob.Size); !taken {
		return err
	}
	r, err := blob.Reader()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	if t.files[name], err = readExactly(r, blob.Size); bytes.HasPrefix(t.files[name], lfsPointer) {
		t.drop(name, "It is kept in Git LFS, which is not fetched.")
	}
	return err
}
