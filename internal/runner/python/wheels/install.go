package wheels

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"skillyard/internal/manifest"
	"skillyard/internal/sandbox"
	"skillyard/internal/text"
)

const (
	// A set's folder holds its files, and an inventory of them.
	filesFolder   = "files"
	inventoryFile = "inventory.json"
	// exitRefused is unpack.py's status for a faulty wheel.
	exitRefused = 65
)

//go:embed unpack.py
var unpackScript string

// inventory gives each file's SHA-256 by its path.
type inventory map[string]string

// identify reads a set from its wheels, whose names begin "name-version-".
func identify(downloads string) (set []manifest.Package, err error) {
	entries, err := os.ReadDir(downloads)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		parts := strings.Split(entry.Name(), "-")
		if len(parts) < 5 || filepath.Ext(entry.Name()) != ".whl" {
			return nil, &failure{text: entry.Name() + " is not a wheel."}
		}
		sum, err := hashInto(io.Discard, filepath.Join(downloads, entry.Name()))
		if err != nil {
			return nil, err
		}
		set = append(set, manifest.Package{Name: canonical(parts[0]), Version: parts[1], SHA256: sum})
	}
	slices.SortFunc(set, func(a, b manifest.Package) int { return cmp.Compare(a.Name, b.Name) })
	return set, nil
}

// install unpacks downloaded wheels as the set at dir, unless it is there already.
func (s *Store) install(ctx context.Context, downloads, dir string) error {
	if exists(dir) {
		return nil
	}
	workspace, err := s.workspace()
	if err != nil {
		return err
	}
	unpacked, err := workspace.Add(nil)
	if err != nil {
		return err
	}
	defer discard(unpacked)
	source, target := sandbox.Mount{Source: downloads, Target: "/wheels"}, sandbox.Mount{Source: unpacked, Target: "/packages", Writable: true}
	var output bytes.Buffer
	process, err := s.sandbox.Start(sandbox.Spec{
		Args:   []string{"-c", unpackScript, s.sandbox.Path(source), s.sandbox.Path(target)},
		Mounts: []sandbox.Mount{source, target},
		Output: &output,
	})
	if err != nil {
		return err
	}
	if err := process.Wait(ctx); err != nil {
		said := text.Clip(strings.TrimSpace(output.String()), 1000)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == exitRefused {
			return &failure{text: said}
		}
		return fmt.Errorf("unpacking wheels: %w: %s", err, said)
	}
	return publish(dir, func(partial string) error {
		files, err := copyTree(ctx, unpacked, filepath.Join(partial, filesFolder))
		if err != nil {
			return err
		}
		return writeJSON(filepath.Join(partial, inventoryFile), files)
	})
}

// copyTree lists what it copied. Whatever is not a plain file is listed with no hash, and not copied.
func copyTree(ctx context.Context, from, to string) (inventory, error) {
	files := inventory{}
	return files, fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		case !entry.Type().IsRegular():
			files[name] = ""
			return nil
		}
		copied, err := os.OpenFile(filepath.Join(to, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		files[name], err = hashInto(copied, filepath.Join(from, name))
		return errors.Join(err, copied.Close())
	})
}

func hashInto(w io.Writer, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(w, sum), file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
