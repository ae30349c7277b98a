package manifest

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	descriptorFile = "skill_descriptor.json"
	skillMarkdown  = "SKILL.md"
)

var (
	// folderManifests make their whole folder one skill. Any other manifest shares a repository.
	folderManifests = []string{"skill.yaml", "skill.yml", "skill.json", descriptorFile}
	// telltaleKeys set a manifest apart from other YAML and JSON that has a name and a version.
	telltaleKeys = []string{
		"input_schema", "output_schema", "parameters_schema", "runtime_constraints", "execution_config",
		"billing_metrics", "security_policy", "health_probe",
	}
	telltaleText = regexp.MustCompile(`(?m)^([{ \t]{0,4}")?(endpoints|` + strings.Join(telltaleKeys, "|") + `)"?[ \t]*:`)
	bystanders   = []string{"tests", "testdata", "fixtures", "node_modules", "site-packages"}
	resources    = []string{"assets", "references", "templates", "examples", "scripts"}
	// foreignFiles have a name, version and description for another tool.
	foreignFiles  = []string{"package.json", "composer.json", "Chart.yaml", "pubspec.yaml", "plugin.json"}
	versionedName = regexp.MustCompile(`^(.+)_v(\d+(?:\.\d+)+)$`)
)

func ownsFolder(file string) bool {
	return isSkillMarkdown(file) || slices.Contains(folderManifests, strings.ToLower(path.Base(file)))
}

func isSkillMarkdown(file string) bool { return strings.EqualFold(path.Base(file), skillMarkdown) }

// isBystander reports whether a file is someone's fixture, dependency or template, and so is no skill.
func (b *repository) isBystander(file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		name := path.Base(dir)
		if slices.Contains(resources, name) && b.files.Has(path.Join(path.Dir(dir), skillMarkdown)) {
			return true
		}
		// A skill may itself be called "tests".
		if slices.Contains(bystanders, name) && (dir != path.Dir(file) || !isSkillMarkdown(file)) {
			return true
		}
	}
	return false
}

func isDocument(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file))) &&
		!slices.Contains(foreignFiles, path.Base(file))
}

// discover finds the manifests by their content. If there are none, it reports the near misses.
func (b *repository) discover() (documents []*node) {
	var nearMisses []*node
	var unreadable Findings
	for _, file := range b.paths {
		if !isDocument(file) || b.isBystander(file) {
			continue
		}
		content := b.files[file]
		text := Text(content[:min(len(content), 2*maxDocumentBytes+4)])
		described, versioned := strings.Contains(text, "description"), strings.Contains(text, "version")
		named := ownsFolder(file) || b.known[file] != "" || versionedName.MatchString(stem(file)) && b.hasCode(stem(file))
		expected := named || described && (versionedName.MatchString(stem(file)) || versioned && telltaleText.MatchString(text))
		if !expected && (len(text) > maxDocumentBytes || !described && !versioned || strings.HasPrefix(text, "[")) {
			continue
		}
		doc, problem := b.parser.parse(file, text)
		switch {
		case b.parser.exhausted():
			b.refuse(file, "The bundle holds too much YAML and JSON to look through.", "Publish fewer skills at once, or leave out large data files.")
			return nil
		case problem != nil && (expected || b.hasCode(stem(file)) && described):
			b.findings = append(b.findings, *problem)
		case problem != nil:
			unreadable = append(unreadable, *problem)
		case named && doc.kind != mapNode:
			b.refuse(file, "The file is empty, or is not a group of fields.", "Start with `name:`, `version:` and `description:`, each on its own line.")
		case named || b.isManifest(doc):
			documents = append(documents, doc)
		case doc.has("name") && doc.has("version", "description"):
			nearMisses = append(nearMisses, doc)
		}
	}
	if documents == nil && b.findings == nil && !slices.ContainsFunc(b.paths, isSkillMarkdown) {
		b.findings = unreadable[:min(len(unreadable), maxFindings)]
		return nearMisses
	}
	return documents
}

func (b *repository) isManifest(doc *node) bool {
	named, versioned, described := doc.has("name", "id"), doc.has("version"), doc.has("description")
	remote := doc.has("endpoints") && doc.fields["endpoints"].has("http", "mcp")
	switch {
	case named && (remote || doc.has("runtime_constraints", "billing_metrics") || doc.closest("/steps/0").has("skill", "approval")):
		return true
	case doc.has(telltaleKeys...):
		// A model's tool definition has a name, a description and an input_schema too, but no version or code.
		return versioned || named && (b.hasCode(stem(doc.file)) || versionedName.MatchString(stem(doc.file)))
	case !named || !versioned && !described:
		return false
	case versionedName.MatchString(stem(doc.file)):
		return true
	case !versioned || !described:
		return false
	}
	name := doc.closest("/name").text
	return path.Ext(doc.closest("/module").text) == ".wasm" ||
		b.hasCode(stem(doc.file)) || b.hasCode(identifier(name)) || b.hasCode(name+"_v"+doc.fields["version"].text)
}

func (b *repository) hasCode(stem string) bool { return b.code[stem] != nil }
