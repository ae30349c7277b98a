package manifest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"skillyard/internal/bundle"
)

const (
	maxSkills   = 1000
	maxReadTime = 30 * time.Second
)

// deadline backs up the limits on each file, which a bundle of many costly files can stay within.
type deadline time.Time

func (d deadline) passed() bool { return time.Now().After(time.Time(d)) }

// Skill is one skill found in a bundle.
type Skill struct {
	// Manifest is never nil, but is only whole if Findings holds no error.
	Manifest *Manifest
	// Files holds what this skill needs and nothing of the others, with paths relative to Root.
	Files  bundle.Files
	Readme string
	// Root is the skill's folder and Source its manifest. Like a finding's file, both are paths in the whole bundle.
	Root     string
	Source   string
	Findings Findings

	places map[string]*node
}

// Locate gives the file and line of a field, or of the closest thing to it that was written. The
// pointer is in the native layout, such as "/input_schema/properties/text", whatever the author used.
func (s Skill) Locate(pointer string) (file string, line int) {
	for end := len(pointer); end >= 0; end = strings.LastIndex(pointer[:end], "/") {
		if place := s.places[pointer[:end]]; place != nil {
			found := place.closest(pointer[end:])
			return found.file, found.line
		}
	}
	return s.Source, 1
}

// Finding makes a finding about a field, placed by Locate.
func (s Skill) Finding(severity Severity, rule, pointer, reason, fix string) Finding {
	file, line := s.Locate(pointer)
	return Finding{Severity: severity, Rule: rule, File: file, Line: line, Path: pointer, Reason: reason, Fix: fix}
}

// FromParts lays out a manifest, and optionally its code and requirements, as a bundle.
// The manifest may be YAML, JSON or a SKILL.md.
func FromParts(spec, code, requirements []byte) bundle.Files {
	name := "skill.yaml"
	if len(code) == 0 && isMarkdownText(spec) {
		name = skillMarkdown
	}
	files := bundle.Files{name: spec}
	if len(code) > 0 {
		files[mainFile] = code
	}
	if len(requirements) > 0 {
		files[requirementsFile] = requirements
	}
	return files
}

// repository is a bundle being read. It may hold one skill or many.
type repository struct {
	files bundle.Files
	paths []string
	// code lists the Python files by their names without ".py".
	code    map[string][]string
	modules map[string]*module
	// folders holds each folder that is one skill.
	folders map[string]bool
	// known has the name that each manifest gave at an earlier reading.
	known    map[string]string
	parser   parser
	deadline deadline
	findings Findings
}

// Read finds every skill in a bundle, in order of name and version. The second result holds the
// findings that belong to no skill, and has an error whenever no skill was found.
func Read(files bundle.Files) (skills []Skill, findings Findings) { return ReadAgain(files, nil) }

// ReadAgain is Read for files that were read before. known has each skill's name then, by its manifest's
// path, so that a manifest damaged past recognition is reported, and not taken for data.
func ReadAgain(files bundle.Files, known map[string]string) (skills []Skill, findings Findings) {
	b := &repository{known: known, files: files, paths: files.Paths(), deadline: deadline(time.Now().Add(maxReadTime))}
	b.code, b.modules, b.folders = map[string][]string{}, map[string]*module{}, map[string]bool{}
	for _, file := range b.paths {
		switch {
		case b.isBystander(file):
		case ownsFolder(file):
			b.folders[path.Dir(file)] = true
		case path.Ext(file) == ".py":
			b.code[stem(file)] = append(b.code[stem(file)], file)
		}
	}
	drafts := b.drafts()
	switch {
	case !b.shareOut(drafts):
		return nil, b.findings
	case b.deadline.passed():
		b.refuse(b.paths[0], "The bundle takes too long to read.", "Publish fewer skills at once, or simplify their schemas.")
		return nil, b.findings
	case len(drafts) == 0 && len(b.findings) == 0:
		b.refuse("skill.yaml", "No skill was found.", "Add a skill.yaml with a name, version and description, or a SKILL.md.")
	}
	for _, d := range drafts {
		skills = append(skills, d.finish(len(drafts) == 1))
	}
	slices.SortStableFunc(skills, func(a, b Skill) int {
		return cmp.Or(cmp.Compare(NameKey(a.Manifest.Name), NameKey(b.Manifest.Name)), CompareVersions(a.Manifest.Version, b.Manifest.Version))
	})
	refuseTwins(skills)
	return skills, b.findings
}

func (b *repository) drafts() (drafts []*draft) {
	documents := b.discover()
	markdown := slices.DeleteFunc(slices.Clone(b.paths), func(file string) bool { return !isSkillMarkdown(file) || b.isBystander(file) })
	if len(documents)+len(markdown) > maxSkills {
		b.refuse(b.paths[0], fmt.Sprintf("The bundle holds more than %d skills.", maxSkills), "Publish them in parts.")
		return nil
	}
	for _, doc := range documents {
		if !b.deadline.passed() {
			drafts = append(drafts, b.readManifest(doc))
		}
	}
	for _, file := range markdown {
		// Beside a manifest, a SKILL.md is that skill's instructions.
		beside := func(d *draft) bool { return ownsFolder(d.source) && d.dir() == path.Dir(file) }
		if slices.ContainsFunc(drafts, beside) {
			continue
		}
		if d := b.readMarkdown(file); d != nil {
			drafts = append(drafts, d)
		}
	}
	return drafts
}

func (b *repository) refuse(file, reason, fix string) {
	b.findings = append(b.findings, Finding{Severity: Error, Rule: "layout", File: file, Line: 1, Reason: reason, Fix: fix})
}

// CompareVersions orders versions as numbers. They have no leading zeros, so longer is larger.
func CompareVersions(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}

// refuseTwins reports a version that is in the sorted skills twice, or a name spelled two ways.
func refuseTwins(skills []Skill) {
	for i := 1; i < len(skills); i++ {
		first, second := skills[i-1].Manifest, skills[i].Manifest
		if first.Name == "" || NameKey(first.Name) != NameKey(second.Name) || first.Name == second.Name && first.Version != second.Version {
			continue
		}
		reason := fmt.Sprintf("%s already describes %s.", skills[i-1].Source, strings.TrimSpace(first.Name+" "+first.Version))
		fix := `Give each file its own name or version. Names must differ by more than case, "_", "-" and ".".`
		skills[i].Findings = append(skills[i].Findings, skills[i].Finding(Error, "duplicate-skill", "/name", reason, fix))
	}
}
