package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const workspacePrefix = "skillyard-sandbox-"

// Workspace is a temporary folder for files that sandboxes mount. It is locked for as long as
// its server lives, so the next server can tell one that was left behind, and remove it.
type Workspace struct {
	dir       string
	lock      *os.File
	dropsRoot bool
}

// NewWorkspace makes a workspace, and removes those of this user's servers that were killed.
func (s *Sandbox) NewWorkspace() (*Workspace, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil || s.dropsRoot() && !openToAll(parent) {
		parent = "/tmp"
	}
	sweep(filepath.Join(parent, workspacePrefix+"[0-9]*"), os.RemoveAll)
	// It gets the name that sweep looks for only once it is locked.
	unnamed, err := os.MkdirTemp(parent, ".skillyard")
	if err != nil {
		return nil, err
	}
	w := &Workspace{dir: unnamed, dropsRoot: s.dropsRoot()}
	if w.lock, err = lockFolder(unnamed); err != nil {
		return nil, errors.Join(err, os.Remove(unnamed))
	}
	named := filepath.Join(parent, workspacePrefix+filepath.Base(unnamed)[len(".skillyard"):])
	if w.dropsRoot {
		err = w.lock.Chmod(0o711)
	}
	if err = errors.Join(err, os.Rename(unnamed, named)); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	w.dir = named
	return w, nil
}

// Add writes files into a new folder that only the sandbox's user can read, and returns its path.
func (w *Workspace) Add(files map[string][]byte) (string, error) {
	return w.Build(func(dir string) error { return writeFiles(dir, files) })
}

// Build is Add for files that fill writes. If fill fails, nothing is left.
func (w *Workspace) Build(fill func(dir string) error) (string, error) {
	dir, err := os.MkdirTemp(w.dir, "")
	if err != nil {
		return "", err
	}
	if err = fill(dir); err == nil && w.dropsRoot {
		err = handOver(dir)
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

// Close removes the workspace and all that is in it.
func (w *Workspace) Close() error { return errors.Join(os.RemoveAll(w.dir), w.lock.Close()) }

func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the path %q leads out of its folder", name)
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// handOver gives dir away last, so that nobody else can change it during the walk.
func handOver(dir string) error {
	give := func(path string) error { return os.Lchown(path, unprivilegedID, unprivilegedID) }
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		return give(path)
	})
	if err != nil {
		return err
	}
	return give(dir)
}

// openToAll reports whether any user can pass through every folder on the way to dir.
func openToAll(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o001 != 0 && (dir == "/" || openToAll(filepath.Dir(dir)))
}

func lockFolder(dir string) (*os.File, error) {
	folder, err := os.OpenFile(filepath.Clean(dir), os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// sweep does its best: what it cannot remove now is tried again at the next start.
func sweep(pattern string, remove func(dir string) error) {
	dirs, _ := filepath.Glob(pattern)
	for _, dir := range dirs {
		lock, err := lockFolder(dir)
		if err != nil {
			continue
		}
		if info, err := lock.Stat(); err == nil {
			if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) == os.Geteuid() {
				_ = remove(dir)
			}
		}
		_ = lock.Close()
	}
}
