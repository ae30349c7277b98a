package wheels

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
)

// withdrawn matches pip's account of an index that has other versions of a package, but not this one.
var withdrawn = regexp.MustCompile(`satisfies the requirement (\S+) \(from versions: \d`)

// Drift is the error for packages that no longer match their record.
type Drift struct {
	Reason string
	// Folder is the installed set, if that is what changed. Removing it has it installed afresh.
	Folder string
}

func (d *Drift) Error() string { return d.Reason }

// checkedCopy is a set in the sandbox's workspace. The sandbox's user may be unable to reach the
// store, and what was checked as it was copied cannot change afterwards.
type checkedCopy struct {
	ready chan struct{}
	dir   string
	err   error
	users int
}

// Lease keeps a checked copy of a set in place until Release.
type Lease struct {
	store *Store
	id    string
	copy  *checkedCopy
}

// Lease begins to make a set ready, installing exactly that set if this server lacks it.
func (s *Store) Lease(set []manifest.Package, files func(context.Context) (bundle.Files, error)) *Lease {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := SetID(set)
	c := s.copies[id]
	if c == nil {
		c = &checkedCopy{ready: make(chan struct{})}
		s.copies[id] = c
		go func() {
			defer close(c.ready)
			c.err = s.bounded(func(ctx context.Context) (err error) {
				c.dir, err = s.load(ctx, set, files)
				return err
			})
			if c.err != nil {
				s.forget(id, c)
			}
		}()
	}
	c.users++
	return &Lease{store: s, id: id, copy: c}
}

func (s *Store) forget(id string, c *checkedCopy) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.copies[id] == c {
		delete(s.copies, id)
	}
}

// Wait gives the folder to mount. The work goes on if ctx ends first.
func (l *Lease) Wait(ctx context.Context) (string, error) {
	select {
	case <-l.copy.ready:
		return l.copy.dir, l.copy.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// Release must be called once. The last one removes the copy.
func (l *Lease) Release() {
	<-l.copy.ready
	s := l.store
	s.mu.Lock()
	l.copy.users--
	last := l.copy.users == 0
	if last && s.copies[l.id] == l.copy {
		delete(s.copies, l.id)
	}
	s.mu.Unlock()
	if last && l.copy.err == nil {
		discard(l.copy.dir)
	}
}

func (s *Store) load(ctx context.Context, set []manifest.Package, files func(context.Context) (bundle.Files, error)) (string, error) {
	folder, err := s.folder()
	if err != nil {
		return "", err
	}
	dir := setFolder(folder, set)
	if !exists(dir) {
		all, err := files(ctx)
		if err != nil {
			return "", err
		}
		if err := s.restore(ctx, set, wheelsIn(all), dir); err != nil {
			return "", err
		}
	}
	var recorded inventory
	content, err := os.ReadFile(filepath.Join(dir, inventoryFile))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	if json.Unmarshal(content, &recorded) != nil || !exists(filepath.Join(dir, filesFolder)) {
		return "", &Drift{"The installed files, or the list of them, are gone or damaged.", dir}
	}
	workspace, err := s.workspace()
	if err != nil {
		return "", err
	}
	return workspace.Build(func(target string) error {
		found, err := copyTree(ctx, filepath.Join(dir, filesFolder), target)
		if err != nil {
			return err
		}
		if change := firstChange(recorded, found); change != "" {
			return &Drift{change, dir}
		}
		return nil
	})
}

func (s *Store) restore(ctx context.Context, set []manifest.Package, wheels bundle.Files, dir string) error {
	var pins []string
	for _, p := range set {
		pins = append(pins, fmt.Sprintf("%s==%s --hash=sha256:%s", p.Name, p.Version, p.SHA256))
	}
	downloads, err := s.download(ctx, pins, wheels, "--no-deps", "--require-hashes")
	if f, ok := errors.AsType[*failure](err); ok {
		if f.changed != "" {
			return &Drift{Reason: fmt.Sprintf("The wheel of %s no longer has the recorded SHA-256.", f.changed)}
		}
		if match := withdrawn.FindStringSubmatch(f.text); match != nil {
			return &Drift{Reason: fmt.Sprintf("The index no longer has a wheel of %s.", match[1])}
		}
	}
	if err != nil {
		return err
	}
	defer discard(downloads)
	return s.install(ctx, downloads, dir)
}

func firstChange(recorded, found inventory) string {
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		if sum, ok := found[name]; !ok {
			return fmt.Sprintf("The installed file %s is gone.", name)
		} else if sum != recorded[name] {
			return fmt.Sprintf("The installed file %s has changed.", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if _, ok := recorded[name]; !ok {
			return fmt.Sprintf("The file %s was added to the installed ones.", name)
		}
	}
	return ""
}
