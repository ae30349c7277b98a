package wheels

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

const answerFile = "packages.json"

var packageName = regexp.MustCompile(`[A-Za-z0-9][\w.-]*[A-Za-z0-9]|[A-Za-z0-9]`)

// Resolve installs what the requirements file among files asks for, with the base packages, and
// gives the set. The same request gets the same set for as long as that stays installed. The error
// is Problems if the skill is at fault.
func (s *Store) Resolve(ctx context.Context, files bundle.Files, file string) ([]manifest.Package, error) {
	base, err := s.config.base()
	if err != nil {
		return nil, fault.New(fault.Unavailable, "The server's base packages are set wrongly: %v", err)
	}
	own, problems := parseRequirements(file, files[file])
	if problems != nil {
		return nil, problems
	}
	r := request{file: file, requirements: slices.Concat(own, base), wheels: wheelsIn(files)}
	if len(r.requirements) == 0 {
		return nil, nil
	}
	id := digest(lines(r.requirements), r.hashes(), r.wheels.Digest(), s.config.IndexURL)
	flight := s.flights.DoChan(id, func() (any, error) {
		var set []manifest.Package
		err := s.bounded(func(ctx context.Context) (err error) {
			set, err = s.resolve(ctx, id, r)
			return err
		})
		return set, err
	})
	select {
	case <-ctx.Done():
		return nil, fault.New(fault.Timeout, "The skill's packages are still being installed. Try again in a moment.").Because(ctx.Err())
	case result := <-flight:
		// Skills that share a flight may have their lines in different places, so each places the failure itself.
		if failure, ok := errors.AsType[*failure](result.Err); ok {
			return nil, r.blame(failure)
		}
		set, _ := result.Val.([]manifest.Package)
		return slices.Clone(set), result.Err
	}
}

type request struct {
	file         string
	requirements []requirement
	wheels       bundle.Files
}

func (s *Store) resolve(ctx context.Context, id string, r request) (set []manifest.Package, err error) {
	folder, err := s.folder()
	if err != nil {
		return nil, err
	}
	answer := filepath.Join(folder, "request-"+id)
	if known, err := os.ReadFile(filepath.Join(answer, answerFile)); err == nil && json.Unmarshal(known, &set) == nil &&
		(len(set) == 0 || exists(setFolder(folder, set))) {
		return set, nil
	}
	downloads, err := s.download(ctx, lines(r.requirements), r.wheels)
	if err != nil {
		return nil, err
	}
	defer discard(downloads)
	if set, err = identify(downloads); err != nil {
		return nil, err
	}
	// pip would demand hashes of the base packages too, so the author's are compared here.
	hashes := r.hashes()
	for _, p := range set {
		if allowed := hashes[p.Name]; allowed != nil && !slices.Contains(allowed, p.SHA256) {
			return nil, &failure{text: fmt.Sprintf("%s %s has the SHA-256 %s, which is not among its hashes.", p.Name, p.Version, p.SHA256)}
		}
	}
	if len(set) > 0 {
		if err := s.install(ctx, downloads, setFolder(folder, set)); err != nil {
			return nil, err
		}
	}
	discard(answer)
	return set, publish(answer, func(partial string) error { return writeJSON(filepath.Join(partial, answerFile), set) })
}

func (r request) hashes() map[string][]string {
	hashes := map[string][]string{}
	for _, each := range r.requirements {
		if each.hashes != nil {
			hashes[each.name] = append(hashes[each.name], each.hashes...)
		}
	}
	return hashes
}

// blame puts a failure on the first requirement that it names, or else on the first of all.
func (r request) blame(f *failure) error {
	culprit, named := r.requirements[0], false
	for _, word := range packageName.FindAllString(f.text+" "+f.parents, -1) {
		names := func(each requirement) bool { return each.name == canonical(word) }
		if at := slices.IndexFunc(r.requirements, names); at >= 0 {
			culprit, named = r.requirements[at], true
			break
		}
	}
	if culprit.line == 0 && (!f.conflict || r.requirements[0].line == 0) {
		return fault.New(fault.Unavailable, "The server's base package %s cannot be installed: %s", culprit.text, f.text)
	}
	what := culprit.text
	if !named {
		what = "The requirements"
	}
	return Problems{{
		File: r.file, Line: cmp.Or(culprit.line, r.requirements[0].line),
		Reason: fmt.Sprintf("%s cannot be installed: %s", what, f.text),
		Fix:    "Check the name, version and hashes. Each package needs a wheel for this server's Python, in its index or in wheels/.",
	}}
}

// wheelsIn gives the wheels by file name. Anything else in their folder could send pip elsewhere.
func wheelsIn(files bundle.Files) bundle.Files {
	wheels := bundle.Files{}
	for _, file := range files.Paths() {
		if path.Ext(file) == ".whl" && path.Base(path.Dir(file)) == "wheels" {
			wheels[path.Base(file)] = files[file]
		}
	}
	return wheels
}

func setFolder(folder string, set []manifest.Package) string {
	return filepath.Join(folder, "set-"+SetID(set))
}

func writeJSON(path string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, encoded, 0o600)
}
