package manifest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"skillyard/internal/bundle"
	"skillyard/internal/text"
)

const maxReadme = 200_000

// draft is a skill being read. Until it is finished, its paths are those of the whole bundle.
type draft struct {
	*reader
	repo   *repository
	source string
	// descriptor marks the layout in which "id" is the name and main.py is a script.
	descriptor bool
	// program is the Python file, WASI module or SKILL.md that a call starts from, if there is one.
	program string
	root    string
	files   bundle.Files
}

func (d *draft) dir() string { return path.Dir(d.source) }

func (b *repository) readManifest(doc *node) *draft {
	d := &draft{reader: newReader(doc, b.deadline), repo: b, source: doc.file}
	native := doc.has("name") && (doc.has(telltaleKeys...) || doc.has("endpoints", "steps", "module"))
	d.descriptor = strings.EqualFold(path.Base(d.source), descriptorFile) || doc.has("id") && !native
	d.readIdentity(d.descriptor && (doc.has("id") || !doc.has("name")))
	d.readSchemas(d.schemaFile("input_schema.json"), d.schemaFile("output_schema.json"))
	d.readExamples()
	d.readLimits()
	d.readBreaker()
	d.readFallback()
	d.readSecurity()
	d.readVariables()
	d.readEndpoints()
	d.readSteps()
	d.readDependencies()
	d.readPrice()
	d.readExpectations()
	d.readVersioning()
	d.readKind()
	d.readPending()
	d.refuseWorkflowBreaker()
	d.checkFileName()
	return d
}

func (d *draft) schemaFile(name string) *node {
	file := path.Join(d.dir(), name)
	if !ownsFolder(d.source) || !d.repo.files.Has(file) {
		return nil
	}
	if d.repo.parser.exhausted() {
		d.note(Error, "layout", file, "The bundle holds too much YAML and JSON.", "Publish fewer skills at once.")
		return nil
	}
	doc, problem := d.repo.parser.parse(file, Text(d.repo.files[file]))
	if problem != nil {
		d.add(*problem)
		return nil
	}
	return doc
}

// note reports something about a whole file.
func (d *draft) note(severity Severity, rule, file, reason, fix string) {
	d.add(Finding{Severity: severity, Rule: rule, File: file, Line: 1, Reason: reason, Fix: fix})
}

func (d *draft) checkFileName() {
	m, named := d.m, stem(d.source)
	if ownsFolder(d.source) || m.Name == "" || m.Version == "" || named == "manifest" || named == "spec" || NameKey(named) == NameKey(m.Name) {
		return
	}
	field, expected := "name", m.Name
	if parts := versionedName.FindStringSubmatch(named); parts != nil {
		if expected += "_v" + m.Version; NameKey(parts[1]) == NameKey(m.Name) {
			if field = "version"; parts[2] == m.Version {
				return
			}
		}
	}
	d.at(field).report(Warning, "file-name",
		fmt.Sprintf("The file's name disagrees with its manifest, so the skill is %s %s.", m.Name, m.Version),
		fmt.Sprintf("Rename the file to %s%s.", expected, path.Ext(d.source)))
}

// finish completes the draft once it has its files. alone says that the bundle holds no other skill.
func (d *draft) finish(alone bool) Skill {
	switch program := relative(d.root, d.program); d.m.Kind {
	case Python:
		d.m.Entry.File = program
	case WASM:
		d.m.Module = program
	case Instructions:
		d.m.Instructions = program
	}
	if !isSkillMarkdown(d.source) {
		d.readProbe(d.files)
	}
	d.checkEdgePackages()
	d.reportUnknown()
	if d.m.Kind != Instructions && d.files.Has("Dockerfile") {
		d.note(Warning, "dockerfile", path.Join(d.root, "Dockerfile"), "The Dockerfile is kept, but is never built or run.",
			"List Python packages in requirements.txt; the sandbox provides the rest.")
	}
	slices.SortStableFunc(d.findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return Skill{
		Manifest: d.m, Files: d.files, Readme: text.Clip(d.readme(alone), maxReadme),
		Root: d.root, Source: d.source, Findings: d.findings, places: d.places,
	}
}

func (d *draft) readme(alone bool) string {
	candidates := []string{path.Join(d.dir(), stem(d.source)+".md"), path.Join(d.dir(), d.m.Name+".md")}
	if ownsFolder(d.source) || alone {
		candidates = append(candidates, path.Join(d.root, "README.md"), path.Join(d.root, "readme.md"), path.Join(d.root, skillMarkdown))
	}
	if d.m.Kind == Instructions {
		candidates = []string{d.program}
	}
	for _, file := range candidates {
		if content, ok := d.repo.files[file]; ok {
			_, body, _ := splitFrontMatter(Text(content))
			return strings.TrimSpace(body)
		}
	}
	return ""
}
