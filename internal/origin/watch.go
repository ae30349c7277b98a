package origin

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"skillyard/internal/fault"
)

// A save is several events. They are reported once they pause for settle, and no later than patience.
const (
	settle   = 40 * time.Millisecond
	patience = 250 * time.Millisecond
)

// Watch signals soon after anything in the folder changes, from the moment that it returns. Signals that
// are not yet received merge into one. The channel closes when ctx ends or the folder can no longer be
// watched, as when it is removed; call Watch again then. Network file systems send no events, so poll too.
func (f *Folder) Watch(ctx context.Context) (<-chan struct{}, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, unwatchable(err)
	}
	w := &watch{Folder: f, events: events}
	if err := w.cover(ctx); err != nil {
		_ = events.Close()
		return nil, err
	}
	changed := make(chan struct{}, 1)
	go func() {
		defer close(changed)
		defer func() { _ = events.Close() }()
		w.run(ctx, changed)
	}()
	return changed, nil
}

type watch struct {
	*Folder
	events  *fsnotify.Watcher
	folders map[string]bool
}

// cover watches each folder afresh, as a renamed one would keep its old name.
func (w *watch) cover(ctx context.Context) error {
	for _, name := range w.events.WatchList() {
		_ = w.events.Remove(name) // It may be gone already.
	}
	dir, err := w.open()
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	w.folders = map[string]bool{}
	_, err = listFolder(ctx, dir, newTally(w.limits), func(key string) error {
		name := filepath.Join(w.root, w.path, key)
		w.folders[name] = true
		if err := w.events.Add(name); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return unwatchable(err)
		}
		return nil
	})
	return err
}

func (w *watch) run(ctx context.Context, changed chan<- struct{}) {
	var settled, overdue <-chan time.Time
	var reshaped bool
	for {
		due := false
		select {
		case <-ctx.Done():
			return
		case event := <-w.events.Events:
			if scratch.MatchString(filepath.Base(event.Name)) {
				continue
			}
			reshaped = reshaped || w.isFolder(event.Name)
		case <-w.events.Errors: // Events were lost.
			reshaped = true
		case <-settled:
			due = true
		case <-overdue:
			due = true
		}
		if !due {
			if settled = time.After(settle); overdue == nil {
				overdue = time.After(patience)
			}
			continue
		}
		var err error
		if reshaped {
			err = w.cover(ctx)
		}
		select {
		case changed <- struct{}{}:
		default:
		}
		if err != nil {
			return
		}
		settled, overdue, reshaped = nil, nil, false
	}
}

// isFolder reports whether name is a folder or was one.
func (w *watch) isFolder(name string) bool {
	info, err := os.Lstat(name)
	return w.folders[name] || err == nil && info.IsDir()
}

func unwatchable(err error) error {
	return fault.New(fault.Unavailable, "The folder cannot be watched: %v.", withoutPath(err))
}
