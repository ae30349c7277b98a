package edge

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/device"
	"skillyard/internal/gateway"
)

// counts keeps a file for each total that the server has not heard yet. Each start is a new run with totals
// of its own, so a folder that was copied or restored can repeat old totals, but never continue them.
type counts struct {
	folder, run string
	log         *slog.Logger

	mu     sync.Mutex
	totals map[string]device.Count
	unsent map[string]device.Count
}

func newCounts(folder string, log *slog.Logger) *counts {
	c := &counts{folder: folder, run: uuid.NewString(), log: log, totals: map[string]device.Count{}, unsent: map[string]device.Count{}}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		var count device.Count
		content, readErr := os.ReadFile(filepath.Join(folder, entry.Name()))
		if readErr != nil {
			err = errors.Join(err, readErr)
		} else if json.Unmarshal(content, &count) == nil && count.Check() == nil {
			c.unsent[entry.Name()] = count
		} else {
			err = errors.Join(err, fmt.Errorf("%s is damaged", entry.Name()), os.Remove(filepath.Join(folder, entry.Name())))
		}
	}
	if err != nil {
		log.Warn("some counts of an earlier run cannot be reported", "error", err)
	}
	return c
}

// add counts a call before it is answered. A full disk stops no call: the count then waits in memory.
func (c *counts) add(s *gateway.Settlement) {
	first := device.Count{Run: c.run, Day: s.Result.StartedAt.UTC().Format(time.DateOnly), Skill: s.Result.Skill, Version: s.Result.Version}
	name := fmt.Sprintf("%x.json", sha256.Sum256(fmt.Append(nil, first)))
	c.mu.Lock()
	defer c.mu.Unlock()
	count, begun := c.totals[name]
	if !begun {
		count = first
	}
	count.Calls++
	switch outcome := s.Result.Outcome; {
	case outcome.Unhealthy() || s.Cause.Outcome.Unhealthy():
		count.Errors++
	case outcome == gateway.Rejected || outcome == gateway.Refused:
		count.Refused++
	}
	c.totals[name], c.unsent[name] = count, count
	if err := c.write(name, count); err != nil {
		c.log.Warn("a count was not saved", "error", err)
	}
}

// write goes over the old total, which is never longer. That survives a kill, and spares flash memory a sync for each call.
func (c *counts) write(name string, count device.Count) error {
	file, err := os.OpenFile(filepath.Join(c.folder, name), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(count), file.Close())
}

// report passes what is unsent to send, and forgets what send took, unless it has grown meanwhile.
func (c *counts) report(send func([]device.Count) error) error {
	c.mu.Lock()
	unsent := maps.Clone(c.unsent)
	c.mu.Unlock()
	for names := range slices.Chunk(slices.Sorted(maps.Keys(unsent)), device.MaxCounts) {
		batch := make([]device.Count, len(names))
		for i, name := range names {
			batch[i] = unsent[name]
		}
		if err := send(batch); err != nil {
			return err
		}
		for _, name := range names {
			c.forget(name, unsent[name])
		}
	}
	return nil
}

func (c *counts) forget(name string, sent device.Count) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unsent[name] != sent {
		return
	}
	delete(c.unsent, name)
	if err := os.Remove(filepath.Join(c.folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.log.Warn("a reported count was not deleted", "error", err)
	}
}
