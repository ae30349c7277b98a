package manifest

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"strings"
)

var (
	frontMatter = regexp.MustCompile(`(?s)\A(\s*)---[ \t]*\n((?:.*?\n)??)---[ \t]*(?:\n|\z)`)
	notInName   = regexp.MustCompile(`[^a-z0-9_.]+`)
	// agentKeys are for the agent that installs the skill, which gets the file as it is.
	agentKeys = []string{
		"license", "allowed-tools", "argument-hint", "model", "context", "agent", "hooks",
		"user-invocable", "disable-model-invocation", "when_to_use", "metadata", "compatibility",
	}
)

// splitFrontMatter separates the YAML at the top of a Markdown file, keeping its line numbers.
func splitFrontMatter(text string) (header, body string, ok bool) {
	at := frontMatter.FindStringSubmatchIndex(text)
	if at == nil {
		return "", text, false
	}
	return strings.Repeat("\n", 1+strings.Count(text[:at[3]], "\n")) + text[at[4]:at[5]], text[at[1]:], true
}

// isMarkdownText tells front matter and prose from YAML documents between "---" lines.
func isMarkdownText(content []byte) bool {
	header, body, ok := splitFrontMatter(Text(content[:min(len(content), maxDocumentBytes)]))
	return ok && strings.TrimSpace(body) != "" && !telltaleText.MatchString(header) && !strings.HasPrefix(strings.TrimSpace(body), "name:")
}

// readMarkdown reads an Agent Skills folder. It gives nil, and a finding, if there is no front matter to read.
func (b *repository) readMarkdown(file string) *draft {
	doc, problem := b.parser.parseFrontMatter(file, b.files[file])
	if problem != nil {
		b.findings = append(b.findings, *problem)
		return nil
	}
	d := &draft{reader: newReader(doc, b.deadline), repo: b, source: file, program: file}
	m := d.m
	m.Kind, m.InputSchema, m.OutputSchema = Instructions, json.RawMessage(anyObject), json.RawMessage(anyObject)
	m.Limits = Limits{TimeoutMS: defaultTimeoutMS, MemoryMB: defaultMemoryMB, Idempotent: true}
	m.Breaker = defaultBreaker
	d.readAgentName()
	m.Description = d.at("description").require("What it does, and when to use it.").text(maxProse)
	version := d.orMetadata("version")
	if m.Version = completeVersion(version.word()); m.Version == "" {
		version.version()
	}
	d.readSecurity()
	d.readPrice()

	// These only help people to find the skill, so a form that we cannot use need not stop it.
	strict := len(d.findings)
	m.Category, m.Author = d.orMetadata("category").word(), d.orMetadata("author").text(maxTitle)
	m.Tags = d.orMetadata("tags").words(value.word)
	for i := strict; i < len(d.findings); i++ {
		d.findings[i].Severity = Warning
		d.errors--
	}
	for _, key := range agentKeys {
		d.at(key)
	}
	return d
}

func (p *parser) parseFrontMatter(file string, content []byte) (*node, *Finding) {
	text := Text(content)
	if problem := p.begin(file, text); problem != nil {
		return nil, problem
	}
	if p.exhausted() {
		return nil, p.problem(1, "The bundle holds too much text to look through.", "Publish fewer skills at once.")
	}
	header, _, _ := splitFrontMatter(text)
	doc, problem := p.parseYAML(header, isFrontMatterProse)
	if problem == nil && doc.kind != mapNode {
		problem = p.problem(1, "The file has no front matter, so agents cannot tell what it is for.",
			"Start it with a line `---`, then `name:` and `description:`, then another `---`.")
	}
	return doc, problem
}

func isFrontMatterProse(indent int, key string) bool { return indent == 0 || isProseKey(indent, key) }

// orMetadata finds a field at the top or under "metadata", whose other keys are the author's own.
func (d *draft) orMetadata(name string) value {
	v := d.at(name)
	if metadata := d.at("metadata"); !v.given() && metadata.given() {
		if v = metadata.child(name, metadata.node.fields[name]); v.given() {
			d.places["/"+name] = v.node
		}
	}
	return v
}

// readAgentName falls back on the folder's name, and turns a title such as "PDF Tools" into a name.
func (d *draft) readAgentName() {
	field := d.at("name")
	written := cmp.Or(field.text(maxTitle), strings.Trim(path.Base(d.dir()), "."))
	slug := strings.Trim(notInName.ReplaceAllString(strings.ToLower(written), "-"), "-")
	switch {
	case ValidName(written):
		d.m.Name = written
	case ValidName(slug):
		d.m.Name, d.m.Title = slug, written
		field.report(Warning, "name", quote(written)+" cannot be a skill's name, so it is "+quote(slug)+".", "Write `name: "+slug+"`.")
	default:
		field.require("incident-summary").skillName()
	}
}

// Header gives a Markdown file's front matter, without its fences.
func Header(content []byte) string {
	header, _, _ := splitFrontMatter(Text(content))
	return header
}

// Body gives a Markdown file's text without its front matter.
func Body(content []byte) string {
	_, body, _ := splitFrontMatter(Text(content))
	return strings.TrimLeft(body, "\n")
}
