package sandbox

import (
	"bytes"
	"context"
	"debug/elf"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

//go:embed describe_python.py
var describePython string

// installation is a Python interpreter and the host's files that it needs.
type installation struct {
	Executable string   `json:"executable"`
	Tag        string   `json:"tag"`
	Modules    []string `json:"modules"`
	Libraries  []string `json:"libraries"`
	// loader is the dynamic linker, at the path that the executable asks for.
	loader string
}

func (s *Sandbox) findPython(chosen string) (installation, error) {
	candidates := []string{chosen}
	if chosen == "" {
		candidates = systemPythons()
	}
	reason := "none was found"
	for _, path := range candidates {
		python, err := s.describe(path)
		if err == nil {
			return python, nil
		}
		reason = text.Clip(fmt.Sprintf("%s: %v", path, err), 300)
	}
	return installation{}, fault.New(fault.Unavailable,
		"Code skills cannot run: they need Python 3.9 or later, in a folder that any user can read (%s). "+
			"Install the python3 package and restart the server.", reason)
}

// systemPythons puts PATH last, and leaves out version managers' shims: they are slow shell
// scripts that lead into somebody's home folder.
func systemPythons() (found []string) {
	for _, name := range []string{"/usr/bin/python3", "/usr/local/bin/python3", "/opt/homebrew/bin/python3", "python3"} {
		if path, err := exec.LookPath(name); err == nil && filepath.Base(filepath.Dir(path)) != "shims" {
			found = append(found, path)
		}
	}
	return found
}

// describe asks the interpreter about itself, as the user who will run it.
func (s *Sandbox) describe(path string) (python installation, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "-I", "-S", "-c", describePython) //nolint:gosec // The operator chose the path.
	s.detach(cmd)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return python, errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		return python, err
	}
	if json.Unmarshal(output, &python) != nil {
		return python, errors.New("it is not Python")
	}
	if !s.off {
		python.loader, err = loaderOf(python.Executable)
	}
	return python, err
}

// loaderOf is empty for an executable that is linked statically.
func loaderOf(executable string) (string, error) {
	file, err := elf.Open(executable)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, err := io.ReadAll(segment.Open())
			return string(bytes.TrimRight(path, "\x00")), err
		}
	}
	return "", nil
}
