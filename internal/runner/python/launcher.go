package python

import (
	"cmp"
	"embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"skillyard/internal/bundle"
	"skillyard/internal/egress"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/sandbox"
)

//go:embed harness/*.py harness/*/*.py harness/*/*/*.py
var harness embed.FS

// launcher owns the runner's files, and starts fork servers on them.
type launcher struct {
	sandbox *sandbox.Sandbox

	mu        sync.Mutex
	workspace *sandbox.Workspace
	harness   string
	detours   string
	etc       string
	// cgroups is nil where the host allows none.
	cgroups *sandbox.Cgroups
	closed  bool
}

// shares reports whether one fork server may take many calls. In a sandbox that cannot give each
// call its own namespaces, only a new sandbox keeps calls apart.
func (l *launcher) shares() bool { return l.sandbox.Nests() || l.sandbox.Off() }

// start runs a fork server for an unpacked bundle. packagesDir is empty if the skill has no packages.
func (l *launcher) start(bundleDir, packagesDir string, skill *manifest.Manifest, folders []gateway.Folder) (*forkServer, error) {
	harness := sandbox.Mount{Source: l.harness, Target: "/harness"}
	code := sandbox.Mount{Source: bundleDir, Target: "/skill"}
	mounts, packages := []sandbox.Mount{harness, code}, ""
	if packagesDir != "" {
		mount := sandbox.Mount{Source: packagesDir, Target: "/packages"}
		mounts, packages = append(mounts, mount), l.sandbox.Path(mount)
	}
	var network map[string]any
	if !l.sandbox.Off() {
		filter, seccompCall := sandbox.NoticeFilter()
		network = map[string]any{"program": hex.EncodeToString(filter), "seccomp_call": seccompCall}
		mounts = append(mounts, sandbox.Mount{Source: l.etc, Target: "/etc"})
	}
	function := skill.Name
	if skill.Entry.Convention == manifest.Execute {
		function = "execute"
	}
	settings, err := json.Marshal(map[string]any{
		"namespaces":    l.sandbox.Nests(),
		"network":       network,
		"single_use":    !l.shares(),
		"scratch_bytes": sandbox.ScratchBytes,
		"skill": map[string]any{
			"root":       l.sandbox.Path(code),
			"packages":   packages,
			"file":       skill.Entry.File,
			"function":   cmp.Or(skill.Entry.Function, function),
			"convention": skill.Entry.Convention,
		},
	})
	if err != nil {
		return nil, err
	}
	return startForkServer(l.sandbox, l.cgroups, skill.Name, sandbox.Spec{
		Args:   []string{path.Join(l.sandbox.Path(harness), "main.py"), string(settings)},
		Mounts: append(mounts, l.folderMounts(folders)...),
	})
}

// scratch names the folder where a call may write.
func (l *launcher) scratch() (dir string, remove func(), err error) {
	if !l.sandbox.Off() {
		return "/tmp", func() {}, nil
	}
	dir, err = l.unpack(nil)
	return dir, func() { l.remove(dir) }, err
}

func (l *launcher) unpack(files bundle.Files) (string, error) {
	workspace, err := l.open()
	if err != nil {
		return "", err
	}
	return workspace.Add(files)
}

// open makes the workspace on first use, and tries again if that failed.
func (l *launcher) open() (*sandbox.Workspace, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errClosed
	}
	if l.workspace != nil {
		return l.workspace, nil
	}
	files, err := harnessFiles()
	if err != nil {
		return nil, err
	}
	workspace, err := l.sandbox.NewWorkspace()
	if err != nil {
		return nil, err
	}
	if l.harness, err = workspace.Add(files); err == nil {
		l.detours, err = workspace.Add(nil)
	}
	if err == nil {
		l.etc, err = workspace.Add(sandbox.NetworkFiles(egress.Nameserver.Addr()))
	}
	if err != nil {
		return nil, errors.Join(err, workspace.Close())
	}
	l.workspace = workspace
	if !l.sandbox.Off() {
		if l.cgroups, err = sandbox.NewCgroups(); err != nil {
			l.sandbox.Log().Info("no cgroups: a skill's memory is limited for each process, not for each call", "reason", err)
		}
	}
	return workspace, nil
}

func (l *launcher) remove(dir string) {
	if err := os.RemoveAll(dir); err != nil {
		l.sandbox.Log().Warn("cannot remove a skill's temporary files", "error", err)
	}
}

func (l *launcher) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	if l.workspace == nil {
		return
	}
	if l.cgroups != nil {
		if err := l.cgroups.Close(); err != nil {
			l.sandbox.Log().Warn("cannot remove the sandbox's cgroups", "error", err)
		}
	}
	if err := l.workspace.Close(); err != nil {
		l.sandbox.Log().Warn("cannot remove the sandbox's temporary files", "error", err)
	}
}

func harnessFiles() (bundle.Files, error) {
	files := bundle.Files{}
	err := fs.WalkDir(harness, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, "harness/")], err = harness.ReadFile(name)
		}
		return err
	})
	return files, err
}
