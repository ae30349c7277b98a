// Package wheels resolves a skill's Python requirements, keeps each resolved set installed, and
// hands out checked copies for sandboxes to mount. pip only downloads; the sandbox unpacks.
package wheels

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"skillyard/internal/manifest"
	"skillyard/internal/sandbox"
)

// NoIndex is the Config.IndexURL that allows only the wheels in a skill's own bundle.
const NoIndex = "none"

const (
	installTime   = 10 * time.Minute
	partialPrefix = ".partial-"
)

// Config says where packages come from and where they are kept.
type Config struct {
	// Dir keeps installed sets across restarts. When it is empty, a temporary folder does while the server runs.
	Dir string
	// IndexURL is a package index, or NoIndex. When it is empty, pip's own settings decide.
	IndexURL string
	// Base holds the requirements that every skill gets.
	Base []string
}

// Validate names a base package that is not a plain requirement.
func (c Config) Validate() error {
	_, err := c.base()
	return err
}

func (c Config) base() (base []requirement, err error) {
	for i, line := range c.Base {
		r, fault := parseRequirement(line)
		if fault != "" {
			return nil, fmt.Errorf("base package %d: %s", i+1, fault)
		}
		base = append(base, r)
	}
	return base, nil
}

// Store holds installed sets. It is safe for concurrent use, also by servers that share its folder.
type Store struct {
	config    Config
	sandbox   *sandbox.Sandbox
	workspace func() (*sandbox.Workspace, error)
	flights   singleflight.Group
	// life ends at Stop. Installs follow it, and not the caller that happened to need them first.
	life context.Context
	stop context.CancelFunc
	work sync.WaitGroup

	mu     sync.Mutex
	dir    string
	copies map[string]*checkedCopy
}

// NewStore touches no file until a skill needs packages.
func NewStore(sb *sandbox.Sandbox, config Config, workspace func() (*sandbox.Workspace, error)) *Store {
	life, stop := context.WithCancel(context.Background())
	return &Store{config: config, sandbox: sb, workspace: workspace, life: life, stop: stop, copies: map[string]*checkedCopy{}}
}

// Stop abandons the installs in progress, and starts no more.
func (s *Store) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
}

// Wait follows Stop, and returns when the abandoned installs have cleaned up.
func (s *Store) Wait() { s.work.Wait() }

// bounded runs a job that Stop cancels and Wait waits for.
func (s *Store) bounded(job func(context.Context) error) error {
	s.mu.Lock()
	if err := s.life.Err(); err != nil {
		s.mu.Unlock()
		return err
	}
	s.work.Add(1)
	s.mu.Unlock()
	defer s.work.Done()
	ctx, cancel := context.WithTimeout(s.life, installTime)
	defer cancel()
	return job(ctx)
}

// SetID names a resolved set. It is empty for no packages.
func SetID(set []manifest.Package) string {
	if len(set) == 0 {
		return ""
	}
	return digest(set)
}

func digest(values ...any) string {
	encoded, _ := json.Marshal(values) // They are only ever strings and lists of them.
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// folder is where this host's kind of Python keeps its sets.
func (s *Store) folder() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir != "" {
		return s.dir, nil
	}
	parent := s.config.Dir
	if parent == "" {
		workspace, err := s.workspace()
		if err != nil {
			return "", err
		}
		if parent, err = workspace.Add(nil); err != nil {
			return "", err
		}
	}
	_, tag := s.sandbox.Python()
	s.dir = filepath.Join(parent, tag)
	sweepPartial(s.dir)
	return s.dir, nil
}

// publish has fill write a new folder, which then appears at dir whole or not at all.
func publish(dir string, fill func(partial string) error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), partialPrefix)
	if err != nil {
		return err
	}
	defer discard(partial)
	if err := fill(partial); err != nil {
		return err
	}
	if err := os.Rename(partial, dir); err != nil && !exists(dir) { // If it exists, another install won.
		return err
	}
	return nil
}

// sweepPartial removes what killed servers left, but not what a live one may be writing.
func sweepPartial(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name()[0] == partialPrefix[0] && time.Since(info.ModTime()) > 2*installTime {
			discard(filepath.Join(dir, entry.Name()))
		}
	}
}

// discard is for temporary folders. One that stays is swept by a later server.
func discard(dir string) { _ = os.RemoveAll(dir) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
