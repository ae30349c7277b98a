package manifest

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"skillyard/internal/schema"
)

const (
	maxDocumentBytes = 1 << 20
	// A document's weight is its text, plus nodeWeight for each value, with its aliases expanded.
	nodeWeight        = 32
	maxDocumentWeight = 4 << 20
	maxBundleWeight   = 32 << 20
)

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text gives a file's text with no byte order mark, and with "\n" ending each line.
func Text(content []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // neither decoder fails
	return lineEndings.Replace(string(decoded))
}

// parser turns the documents of one bundle into nodes, within limits for each and for all together.
type parser struct {
	bundleWeight int
	weight       int
	file         string
	// These replace the limits of a manifest, if set.
	maxBytes, maxWeight int
}

func (p *parser) exhausted() bool { return p.bundleWeight > maxBundleWeight }

func (p *parser) problem(line int, reason, fix string) *Finding {
	return &Finding{Severity: Error, Rule: "syntax", File: p.file, Line: max(line, 1), Reason: reason, Fix: fix}
}

// parse reads YAML or JSON. Text that is valid JSON is read as JSON, whatever the file is called.
func (p *parser) parse(file, text string) (*node, *Finding) {
	if problem := p.begin(file, text); problem != nil {
		return nil, problem
	}
	if strings.EqualFold(path.Ext(file), ".json") || json.Valid([]byte(text)) {
		return p.parseJSON(text)
	}
	return p.parseYAML(text, isProseKey)
}

func (p *parser) begin(file, text string) *Finding {
	p.file, p.weight = file, 0
	if p.maxBytes == 0 && len(text) > maxDocumentBytes {
		return p.problem(1, "The file is larger than 1 MiB.", "Move its data into files of their own.")
	}
	p.bundleWeight += len(text)
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return p.problem(i+1, "The text is not valid UTF-8.", "Save the file as UTF-8.")
		}
		if strings.ContainsRune(line, 0) {
			return p.problem(i+1, "The text holds a NUL byte.", "Remove it, and save the file as UTF-8.")
		}
	}
	return nil
}

// pasteMarks are what copying from a chat, a web page or a terminal leaves behind.
var pasteMarks = []struct {
	mark        *regexp.Regexp
	reason, fix string
}{
	{regexp.MustCompile("(?m)^```"), "This line is a Markdown code fence.", "Remove it, and the one that matches it."},
	{regexp.MustCompile(`(?m)^ *([\w"-]+:)?\x{a0}`), "This line has a no-break space where a plain one is needed.", "Type its spaces again."},
	{regexp.MustCompile(`[\x01-\x08\x0b-\x1f\x7f]`), "This line holds a control character.", "Remove it."},
}

// pasteProblem names the cause of a failed parse that is hard to see, or gives nil.
func (p *parser) pasteProblem(text string) *Finding {
	for _, paste := range pasteMarks {
		if at := paste.mark.FindStringIndex(text); at != nil {
			return p.problem(1+strings.Count(text[:at[0]], "\n"), paste.reason, paste.fix)
		}
	}
	return nil
}

// admit counts a new value or key against the limits.
func (p *parser) admit(text string, line, depth int) *Finding {
	p.weight += nodeWeight + len(text)
	p.bundleWeight += nodeWeight + len(text)
	switch {
	case depth > schema.MaxDepth:
		return p.tooDeep(line)
	case p.weight > max(p.maxWeight, maxDocumentWeight):
		return p.problem(line, "The file holds too many values, counting each alias in full.", "Use fewer values or aliases.")
	case strings.ContainsRune(text, 0):
		return p.problem(line, "A value holds a NUL character.", "Remove it.")
	}
	return nil
}

func (p *parser) tooDeep(line int) *Finding {
	return p.problem(line, fmt.Sprintf("Values are nested more than %d levels deep.", schema.MaxDepth), "Flatten them.")
}

func (p *parser) duplicate(key string, line int, first *node) *Finding {
	return p.problem(line, fmt.Sprintf("%s is given twice, first on line %d.", quote(key), first.line), "Keep one of them.")
}
