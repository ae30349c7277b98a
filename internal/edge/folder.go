package edge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/natefinch/atomic"

	"skillyard/internal/bundle"
	"skillyard/internal/client"
	"skillyard/internal/fault"
)

const (
	holdingsFile  = "skills.json"
	bundlesFolder = "edge-bundles"
	codeFolder    = "edge-code"
	countsFolder  = "edge-counts"
)

var digestPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// folder is a device's disk. It holds no key and no payload.
type folder struct {
	root string
	lock *os.File
}

func openFolder(root string) (*folder, error) {
	f := &folder{root: root}
	for _, name := range []string{bundlesFolder, codeFolder, countsFolder} {
		if err := os.MkdirAll(f.path(name), 0o700); err != nil {
			return nil, unusable(root, err)
		}
	}
	var err error
	if f.lock, err = os.Open(f.path(countsFolder)); err != nil {
		return nil, unusable(root, err)
	}
	if err := syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = f.lock.Close()
		return nil, fault.New(fault.Conflict, "Another `skillyard edge` is using %s. Stop it, or give another --data folder.", root).Because(err)
	}
	return f, nil
}

func unusable(root string, err error) error {
	return fault.New(fault.InvalidRequest, "%s cannot be the --data folder: %v.", root, err)
}

// close does not leave the lock to Close, since a child being forked holds a copy of the descriptor.
func (f *folder) close() error {
	return errors.Join(syscall.Flock(int(f.lock.Fd()), syscall.LOCK_UN), f.lock.Close())
}

func (f *folder) path(names ...string) string { return filepath.Join(f.root, filepath.Join(names...)) }

// readHoldings gives nil if nothing was ever pulled.
func (f *folder) readHoldings() (stored *holdings, err error) {
	content, err := os.ReadFile(f.path(holdingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(content, &stored)
	return stored, err
}

// writeHoldings replaces the list if it differs, and then deletes the bundles and machine code that it does not name.
func (f *folder) writeHoldings(h *holdings) (changed bool, err error) {
	content, err := json.Marshal(h)
	if err != nil {
		return false, err
	}
	if before, _ := os.ReadFile(f.path(holdingsFile)); bytes.Equal(before, content) {
		return false, nil
	}
	if err := atomic.WriteFile(f.path(holdingsFile), bytes.NewReader(content)); err != nil {
		return true, err
	}
	for _, name := range []string{bundlesFolder, codeFolder} {
		entries, readErr := os.ReadDir(f.path(name))
		err = errors.Join(err, readErr)
		for _, entry := range entries {
			if !slices.ContainsFunc(h.Items, func(s client.EdgeSkill) bool { return s.Digest == entry.Name() }) {
				err = errors.Join(err, os.RemoveAll(f.path(name, entry.Name())))
			}
		}
	}
	return true, err
}

func (f *folder) hasBundle(digest string) bool {
	_, err := os.Stat(f.path(bundlesFolder, digest))
	return err == nil
}

func (f *folder) writeBundle(digest string, archive []byte) error {
	if _, err := unpack(digest, archive); err != nil {
		return err
	}
	return atomic.WriteFile(f.path(bundlesFolder, digest), bytes.NewReader(archive))
}

// readBundle deletes a bundle that has changed on disk, so that the next sync pulls it again.
func (f *folder) readBundle(digest string) (bundle.Files, error) {
	archive, err := os.ReadFile(f.path(bundlesFolder, digest))
	if err != nil {
		return nil, err
	}
	files, err := unpack(digest, archive)
	if err != nil {
		return nil, errors.Join(err, os.Remove(f.path(bundlesFolder, digest)))
	}
	return files, nil
}

func unpack(digest string, archive []byte) (bundle.Files, error) {
	files, err := bundle.Unzip(archive)
	if err != nil || files.Digest() != digest {
		return nil, fmt.Errorf("the bundle does not match its digest, %s", digest)
	}
	return files, nil
}
