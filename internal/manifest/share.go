package manifest

import (
	"path"
	"slices"
	"strings"

	"skillyard/internal/bundle"
)

const (
	requirementsFile = "requirements.txt"
	// Shared files are stored once for each skill, so their total needs a limit of its own.
	maxSharedBytes = 1 << 30
	maxSharedFiles = 200_000
)

// shareOut gives each draft its files, and reports whether the total is within the limits.
func (b *repository) shareOut(drafts []*draft) bool {
	claimed := map[string]bool{}
	for _, d := range drafts {
		for _, file := range d.ownFiles() {
			claimed[file] = true
		}
	}
	for _, file := range b.filesOfBroken(drafts) {
		claimed[file] = true
	}
	bytes, count := 0, 0
	for _, d := range drafts {
		d.gather(claimed)
		count += len(d.files)
		for _, content := range d.files {
			bytes += len(content)
		}
		if bytes > maxSharedBytes || count > maxSharedFiles {
			b.refuse(d.source, "Counting shared files once for each skill, the bundle is over 1 GiB or 200,000 files.",
				"Give each skill a folder with a skill.yaml and only the files that it needs.")
			return false
		}
	}
	return true
}

// ownFiles lists the files that are named for this skill, and so are no other skill's.
func (d *draft) ownFiles() []string {
	own := slices.Concat([]string{d.source, d.program}, namedFor(d.dir(), d.m.Name), namedFor(d.dir(), stem(d.source)))
	return slices.DeleteFunc(own, func(file string) bool { return !d.repo.files.Has(file) })
}

// namedFor lists where a skill whose manifest is in dir may keep its readme and tests.
func namedFor(dir, name string) []string {
	test := "test_" + identifier(name) + ".py"
	return []string{path.Join(dir, name+".md"), path.Join(dir, test), path.Join(dir, "tests", test), path.Join(path.Dir(dir), "tests", test)}
}

func (d *draft) gather(claimed map[string]bool) {
	b, own := d.repo, ownsFolder(d.source)
	if d.root = d.dir(); d.program != "" {
		d.root = commonDir(d.source, d.program)
	}
	kept := d.ownFiles()
	var withheld []string
	for _, file := range b.paths {
		switch {
		case !own && d.m.Kind != Python || !inside(d.root, file) || b.inOtherFolder(d.source, file):
		case claimed[file]:
			withheld = append(withheld, file)
		case own || !isHousekeeping(relative(d.root, file)):
			kept = append(kept, file)
		}
	}
	d.files = bundle.Files{}
	for _, file := range b.withImports(kept, withheld) {
		if inside(d.root, file) {
			d.files[relative(d.root, file)] = b.files[file]
		}
	}
	if d.m.Kind == Python {
		d.findRequirements()
	}
}

// withImports adds the code of other skills that the kept files import as plain modules.
func (b *repository) withImports(kept, withheld []string) []string {
	byName := map[string][]string{}
	for _, file := range withheld {
		if path.Ext(file) == ".py" && !slices.Contains(kept, file) {
			byName[stem(file)] = append(byName[stem(file)], file)
		}
	}
	for i := 0; i < len(kept) && len(byName) > 0; i++ {
		if path.Ext(kept[i]) != ".py" {
			continue
		}
		for name := range b.module(kept[i]).imports {
			kept = append(kept, byName[name]...)
			delete(byName, name)
		}
	}
	return kept
}

// findRequirements takes the nearest requirements.txt at or above the code, and the wheels beside it.
func (d *draft) findRequirements() {
	for dir := path.Dir(d.program); ; dir = path.Dir(dir) {
		file := path.Join(dir, requirementsFile)
		if content, ok := d.repo.files[file]; ok {
			if d.m.Entry.Requirements = requirementsFile; inside(d.root, file) {
				d.m.Entry.Requirements = relative(d.root, file)
			}
			d.files[d.m.Entry.Requirements] = content
			for name, wheel := range d.repo.files.Under(path.Join(dir, "wheels")) {
				d.files[path.Join(path.Dir(d.m.Entry.Requirements), "wheels", name)] = wheel
			}
			return
		}
		if dir == "." {
			return
		}
	}
}

// isHousekeeping tells a repository's own files, and versions with no manifest, from what skills share.
func isHousekeeping(file string) bool {
	return strings.HasPrefix(file, ".") || strings.EqualFold(file, "README.md") || strings.EqualFold(file, "CHANGELOG.md") ||
		(path.Ext(file) == ".py" || isDocument(file)) && versionedName.MatchString(stem(file))
}

// inOtherFolder reports whether a file is in the folder of a skill that the manifest is not in.
func (b *repository) inOtherFolder(manifest, file string) bool {
	for dir := path.Dir(file); !inside(dir, manifest); dir = path.Dir(dir) {
		if b.folders[dir] {
			return true
		}
	}
	return false
}

func inside(dir, file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }

func relative(dir, file string) string { return strings.TrimPrefix(file, dir+"/") }

func commonDir(a, b string) string {
	dir := path.Dir(a)
	for !inside(dir, b) {
		dir = path.Dir(dir)
	}
	return dir
}
