package bundle

import (
	"io"
	"io/fs"
	"os"

	"skillyard/internal/fault"
)

// ReadFolder reads the files under dir, with paths relative to it, and drops clutter.
func ReadFolder(dir string, limits Limits) (Files, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fault.New(fault.InvalidSkill, "The folder cannot be read: %v.", err).Because(err)
	}
	defer func() { _ = root.Close() }()
	return ReadFS(root.FS(), limits)
}

// ReadFS is ReadFolder for any file system.
func ReadFS(fsys fs.FS, limits Limits) (Files, error) {
	c := newCollector(limits)
	err := fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return unreadable(name, err)
		case d.IsDir() && name != "." && (isClutter(d.Name()) || isVirtualEnv(fsys, name)):
			return fs.SkipDir
		}
		info, err := d.Info()
		if err != nil {
			return unreadable(name, err)
		}
		open := func() (io.ReadCloser, error) { return fsys.Open(name) }
		return c.addAll(entry{name: name, mode: info.Mode(), size: info.Size(), open: open})
	})
	if err != nil {
		return nil, err
	}
	return c.finish()
}

func isVirtualEnv(fsys fs.FS, dir string) bool {
	_, err := fs.Stat(fsys, dir+"/pyvenv.cfg")
	return err == nil
}
