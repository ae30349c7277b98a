package cli

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"skillyard/internal/bundle"
	"skillyard/internal/config"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// source is the files that a PATH stands for.
type source struct {
	files bundle.Files
	// dir is the folder or archive that their paths start from.
	dir string
}

// reading is how a PATH is read.
type reading struct {
	MaxBundleSize config.Size `default:"50MiB" help:"Largest upload of a skill, as set on the server."`
}

var manifestExtensions = []string{".yaml", ".yml", ".json", ".md"}

// read takes a folder, a manifest file or an archive.
func (r reading) read(name string) (source, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return source{}, unreadable(name, err)
	case info.IsDir():
		return r.readFolder(name)
	case !info.Mode().IsRegular():
		return source{}, fault.New(fault.InvalidRequest, "%s is not a folder or a file.", name)
	case info.Size() > int64(r.MaxBundleSize):
		return source{}, fault.TooBig(name, int64(r.MaxBundleSize))
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return source{}, unreadable(name, err)
	}
	if slices.Contains(manifestExtensions, strings.ToLower(filepath.Ext(name))) {
		return r.readManifest(name, content)
	}
	files, err := bundle.ReadArchive(content, bundle.LimitsFor(int64(r.MaxBundleSize)))
	return source{files, name}, err
}

// readFolder steps into wrapper folders as the server will, so that its findings name the same paths.
func (r reading) readFolder(dir string) (source, error) {
	files, err := bundle.ReadFolder(dir, bundle.LimitsFor(int64(r.MaxBundleSize)))
	for err == nil {
		wrapper, _, nested := strings.Cut(files.Paths()[0], "/")
		if !nested || len(files.Under(wrapper)) < len(files) {
			break
		}
		files, dir = files.Under(wrapper), filepath.Join(dir, wrapper)
	}
	return source{files, dir}, err
}

// readManifest gathers the files of the one skill that a manifest describes.
func (r reading) readManifest(name string, content []byte) (source, error) {
	dir, file := filepath.Dir(name), filepath.Base(name)
	alone := source{bundle.Files{file: content}, dir}
	// A remote skill's manifest may lie among files that have nothing to do with it.
	skills, _ := manifest.Read(alone.files)
	if len(skills) == 1 && skills[0].Manifest.Kind == manifest.HTTP && !strings.HasPrefix(strings.ToLower(file), "skill.") {
		return alone, nil
	}
	if full, err := filepath.Abs(dir); err == nil && filepath.Base(full) == "manifests" {
		dir, file = filepath.Join(dir, ".."), path.Join("manifests", file)
	}
	around, err := bundle.ReadFolder(dir, bundle.LimitsFor(int64(r.MaxBundleSize)))
	if err != nil {
		return source{}, err
	}
	skills, _ = manifest.Read(around)
	for _, skill := range skills {
		if skill.Source == file {
			return source{skill.Files, filepath.Join(dir, skill.Root)}, nil
		}
	}
	return alone, nil
}

// place gives findings paths that work from the current folder.
func (s source) place(findings manifest.Findings) manifest.Findings {
	placed := append(manifest.Findings{}, findings...)
	for i := range placed {
		placed[i].File = path.Join(filepath.ToSlash(s.dir), placed[i].File)
	}
	return placed
}

// skill picks the one skill, or the highest version of the named one, and refuses it if it has errors.
func (s source) skill(name string) (manifest.Skill, error) {
	skills, general := manifest.Read(s.files)
	if len(skills) == 0 {
		return manifest.Skill{}, s.place(general).Refusal()
	}
	var names []string
	chosen := -1
	for i, skill := range skills {
		names = append(names, skill.Manifest.Name)
		if name == "" || manifest.NameKey(skill.Manifest.Name) == manifest.NameKey(name) {
			chosen = i
		}
	}
	switch names = slices.Compact(names); {
	case chosen < 0:
		return manifest.Skill{}, fault.New(fault.NotFound, "%s has no skill named %s, only %s.", s.dir, name, strings.Join(names, ", "))
	case name == "" && len(names) > 1:
		return manifest.Skill{}, usage("%s holds several skills. Choose one with --skill: %s.", s.dir, strings.Join(names, ", "))
	}
	return skills[chosen], s.place(skills[chosen].Findings).Refusal()
}

func unreadable(what string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fault.New(fault.InvalidRequest, "%s cannot be read: %v.", what, err)
}
