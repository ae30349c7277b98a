// Package scaffold makes the files of a new skill.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"text/template"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/runner/wasm"
)

// The kinds of skill that there is a template for.
const (
	Python  = "python"
	Go      = "go"
	HTTP    = "http"
	SkillMD = "skill-md"
)

// SampleService is the program that stands in for an HTTP skill's service until it has one.
const SampleService = "sample_service.py"

// Module is the file that a Go skill is built into.
const Module = "skill.wasm"

//go:embed templates
var templates embed.FS

// Skill says what to make.
type Skill struct {
	Name, Kind string
	// Endpoint is where an HTTP skill answers. Without it, the skill comes with SampleService.
	Endpoint string
}

// Files fills in the kind's templates, and refuses a name or endpoint that a publish would.
func (s Skill) Files() (bundle.Files, error) {
	dir := path.Join("templates", s.Kind)
	entries, err := templates.ReadDir(dir)
	if err != nil {
		return nil, fault.Field("kind", "There is no template for the kind %q.", s.Kind)
	}
	files := bundle.Files{}
	for _, entry := range entries {
		if entry.Name() == SampleService && s.Endpoint != "" {
			continue
		}
		var content bytes.Buffer
		t, err := template.ParseFS(templates, path.Join(dir, entry.Name()))
		if err == nil {
			err = t.Execute(&content, s)
		}
		if err != nil {
			return nil, err
		}
		files[strings.TrimSuffix(entry.Name(), ".tmpl")] = content.Bytes()
	}
	built := maps.Clone(files)
	if s.Kind == Go {
		built[Module] = []byte(wasm.Header)
	}
	skills, findings := manifest.Read(built)
	for _, skill := range skills {
		findings = append(findings, skill.Findings...)
	}
	if errs := findings.Errors(); len(errs) > 0 {
		return nil, fault.New(fault.InvalidRequest, "%s %s", errs[0].Reason, errs[0].Fix)
	}
	return files, nil
}

// Write puts the files in dir, making it if need be. If one is already there, it leaves none.
func Write(dir string, files bundle.Files) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var written []string
	for _, name := range files.Paths() {
		name, content := filepath.Join(dir, name), files[name]
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			written = append(written, name)
			_, err = file.Write(content)
			err = errors.Join(err, file.Close())
		}
		if err == nil {
			continue
		}
		for _, ours := range written {
			_ = os.Remove(ours)
		}
		if errors.Is(err, fs.ErrExist) {
			return fault.New(fault.Conflict, "%s is already there, so nothing was written. Choose another name or folder.", name)
		}
		return err
	}
	return nil
}
