package origin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"syscall"

	"skillyard/internal/fault"
)

// Folder is a folder on the server's machine.
type Folder struct {
	root, path string
	limits     Limits
}

// NewFolder is the folder at a path inside root, or root itself if the path is empty. No link can
// lead the path out of root, nor a file out of the folder. Only the field "path" can be refused.
func NewFolder(root, inside string, limits Limits) (*Folder, error) {
	inside, err := subfolder("path", inside)
	if err != nil {
		return nil, err
	}
	return &Folder{root: root, path: inside, limits: limits}, nil
}

// scratch matches what editors keep beside a file that is open or being saved.
var scratch = regexp.MustCompile(`~$|^\..*\.(sw[a-px]|kate-swp)$|^\.#|^#.*#$|^4913$|___jb_(tmp|old)___$|^\.goutputstream-|\.crswap$`)

// Revision sums up the files' names, sizes and times.
func (f *Folder) Revision(ctx context.Context) (string, error) {
	snapshot, err := f.look(ctx, false)
	return snapshot.Revision, err
}

// Fetch reads the files. One that changes meanwhile makes the next Revision differ.
func (f *Folder) Fetch(ctx context.Context) (Snapshot, error) { return f.look(ctx, true) }

func (f *Folder) look(ctx context.Context, read bool) (Snapshot, error) {
	return within(ctx, f.limits, func(ctx context.Context) (Snapshot, error) {
		dir, err := f.open()
		if err != nil {
			return Snapshot{}, err
		}
		defer func() { _ = dir.Close() }()
		t := newTally(f.limits)
		files, err := listFolder(ctx, dir, t, func(string) error { return nil })
		if err != nil {
			return Snapshot{}, err
		}
		revision := t.revision(files)
		if !read {
			return Snapshot{Revision: revision}, nil
		}
		for _, file := range files {
			if err := ctx.Err(); err != nil {
				return Snapshot{}, err
			}
			if t.files[file.name], err = readFile(dir, file); err != nil {
				t.drop(file.name, cannotRead(err))
			}
		}
		return t.snapshot(revision), nil
	})
}

func (f *Folder) open() (*os.Root, error) {
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return nil, unreadableFolder(err)
	}
	defer func() { _ = root.Close() }()
	// With "/.", a pipe is refused and not waited for.
	dir, err := root.OpenRoot(f.path + "/.")
	if err != nil {
		return nil, unreadableFolder(err)
	}
	return dir, nil
}

// listFolder calls enter for each folder, before it looks inside.
func listFolder(ctx context.Context, dir *os.Root, t *tally, enter func(key string) error) (files []listed, err error) {
	err = fs.WalkDir(dir.FS(), ".", func(key string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && key == ".":
			return unreadableFolder(err)
		case err != nil:
			t.leave(key, cannotRead(err))
			return nil
		case key == ".":
			return enter(key)
		}
		name, err := t.see(key)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "" || isVirtualEnv(dir, key)):
			return fs.SkipDir
		case entry.IsDir():
			return enter(key)
		case name == "" || scratch.MatchString(entry.Name()):
			return nil
		}
		info, err := dir.Stat(key)
		switch {
		case err != nil && entry.Type() == fs.ModeSymlink:
			t.leave(name, "It is a link that is absolute, leads outside the folder, or leads nowhere.")
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			t.leave(name, cannotRead(err))
		case info.IsDir():
			t.leave(name, "It is a link to a folder.")
		case !info.Mode().IsRegular():
			t.leave(name, "It is a pipe, a socket or a device.")
		default:
			taken, err := t.take(name, info.Size())
			if taken {
				files = append(files, listed{name: name, key: key, size: info.Size(), stamp: stampOf(info)})
			}
			return err
		}
		return nil
	})
	return files, err
}

// stampOf has the inode for a file that is replaced by one of the same size and time, as rsync and Nix do.
func stampOf(info fs.FileInfo) string {
	return fmt.Sprint(info.ModTime().UnixNano(), info.Mode(), info.Sys().(*syscall.Stat_t).Ino)
}

func isVirtualEnv(dir *os.Root, key string) bool {
	_, err := dir.Lstat(path.Join(key, "pyvenv.cfg"))
	return err == nil
}

func readFile(dir *os.Root, file listed) ([]byte, error) {
	r, err := dir.OpenFile(file.key, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	return readExactly(r, file.size)
}

func cannotRead(err error) string { return fmt.Sprintf("It cannot be read: %v.", withoutPath(err)) }

func unreadableFolder(err error) error {
	return fault.New(fault.Unavailable, "The folder cannot be read: %v.", withoutPath(err))
}

func withoutPath(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}
