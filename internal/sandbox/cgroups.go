package sandbox

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"
)

const cgroupPrefix = "skillyard-calls-"

// Cgroups lends each call a control group, which caps the memory of all its processes together and
// gives them one share of the processors. Groups are reused, as making one is slow.
type Cgroups struct {
	dialect dialect
	// dirs has a folder in each hierarchy. They are locked as a Workspace is, and for the same reason.
	dirs  []string
	locks []*os.File

	mu   sync.Mutex
	all  []*Cgroup
	idle []*Cgroup
	// emptying are groups whose processes may not all have gone yet.
	emptying []*Cgroup
}

// Cgroup is one call's group.
type Cgroup struct {
	// Doors are files to each of which a process writes "0" to join. It must then close them.
	Doors []*os.File

	owner *Cgroups
	dirs  []string
	limit int64
	kills string
}

// NewCgroups says why not, if the host allows none. It removes those of servers that were killed.
func NewCgroups() (*Cgroups, error) {
	parents, dialect, err := ownCgroups()
	if err != nil {
		return nil, err
	}
	c := &Cgroups{dialect: dialect}
	for _, parent := range parents {
		sweep(filepath.Join(parent, cgroupPrefix+"*"), removeCgroup)
		// Another server's sweep may take a group in the moment before it is locked.
		if c.claim(parent) != nil {
			if err := c.claim(parent); err != nil {
				return nil, errors.Join(err, c.Close())
			}
		}
	}
	if err := dialect.prepare(c.dirs); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cgroups) claim(parent string) error {
	dir := filepath.Join(parent, cgroupPrefix+rand.Text())
	if err := os.Mkdir(dir, 0o750); err != nil {
		return err
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir); err != nil {
		return errors.Join(err, lock.Close())
	}
	c.dirs, c.locks = append(c.dirs, dir), append(c.locks, lock)
	return nil
}

// Take lends an empty group.
func (c *Cgroups) Take() (*Cgroup, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.idle) == 0 {
		c.emptying = slices.DeleteFunc(c.emptying, func(g *Cgroup) bool {
			empty := len(readControl(g.dirs[0], "cgroup.procs")) == 0
			if empty {
				c.idle = append(c.idle, g)
			}
			return empty
		})
	}
	if last := len(c.idle) - 1; last >= 0 {
		g := c.idle[last]
		c.idle = c.idle[:last]
		return g, nil
	}
	return c.add()
}

func (c *Cgroups) add() (*Cgroup, error) {
	g := &Cgroup{owner: c, kills: "0"}
	for _, parent := range c.dirs {
		dir := filepath.Join(parent, strconv.Itoa(len(c.all)))
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return nil, errors.Join(err, closeFiles(g.Doors))
		}
		door, err := os.OpenFile(filepath.Join(dir, c.dialect.door), os.O_WRONLY, 0) //nolint:gosec // The kernel's file.
		if err != nil {
			return nil, errors.Join(err, closeFiles(g.Doors))
		}
		g.dirs, g.Doors = append(g.dirs, dir), append(g.Doors, door)
	}
	_ = writeControl(g.dirs[0], c.dialect.swap, 0) // A host that does not count swap has no such file.
	c.all = append(c.all, g)
	return g, nil
}

// Close removes the groups, whose processes must have been ended.
func (c *Cgroups) Close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, g := range c.all {
		err = errors.Join(err, closeFiles(g.Doors))
	}
	for _, dir := range c.dirs {
		for tries := 50; tries > 0 && removeCgroup(dir) != nil; tries-- {
			time.Sleep(20 * time.Millisecond) // A killed process takes a moment to leave.
		}
		if _, statErr := os.Stat(dir); statErr == nil {
			err = errors.Join(err, removeCgroup(dir))
		}
	}
	return errors.Join(err, closeFiles(c.locks))
}

// Limit caps the group's memory.
func (g *Cgroup) Limit(bytes int64) error {
	if bytes == g.limit {
		return nil
	}
	err := writeControl(g.dirs[0], g.owner.dialect.memoryLimit, bytes)
	if err == nil {
		g.limit = bytes
	}
	return err
}

// RanOutOfMemory reports whether the kernel has killed one of the group's processes since it was last asked.
func (g *Cgroup) RanOutOfMemory() bool {
	events, before := readControl(g.dirs[0], g.owner.dialect.memoryEvents), g.kills
	if at := slices.Index(events, "oom_kill"); at >= 0 {
		g.kills = events[at+1]
	}
	return g.kills != before
}

// Release gives the group back. Unless it is known to be empty, it is not lent again until it is.
func (g *Cgroup) Release(empty bool) {
	g.RanOutOfMemory() // So that the next call is not blamed.
	c := g.owner
	c.mu.Lock()
	defer c.mu.Unlock()
	if empty {
		c.idle = append(c.idle, g)
	} else {
		c.emptying = append(c.emptying, g)
	}
}

func removeCgroup(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(err, os.Remove(dir))
}

func closeFiles(files []*os.File) (err error) {
	for _, file := range files {
		err = errors.Join(err, file.Close())
	}
	return err
}
