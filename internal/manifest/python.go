package manifest

import (
	"regexp"
	"strings"
)

var (
	// stringsAndComments matches the parts of Python source that are not code. A string left
	// open also matches, or each of its quotes would start another scan to the end of the file.
	stringsAndComments = regexp.MustCompile(`#.*|"""(?s:\\.|[^\\])*?(?:"""|\\?\z)|'''(?s:\\.|[^\\])*?(?:'''|\\?\z)` +
		`|"(?:\\(?s:.)|[^\\"\n])*"?|'(?:\\(?s:.)|[^\\'\n])*'?`)
	topLevelName = regexp.MustCompile(`(?m)^(?:(?:async[ \t]+)?def[ \t]+(\w+)|(\w+)[ \t]*(?::[^=\n]*)?=[^=])`)
	importLine   = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+[\w.]+[ \t]+import[ \t]*\([^)]*|(?:from|import)[ \t].*)`)
	pythonWord   = regexp.MustCompile(`\w+`)
)

// maxScannedBytes bounds the time spent on one file. The admission gate loads all of it.
const maxScannedBytes = 1 << 20

// module is what can be told about a Python file without running it.
type module struct {
	defines map[string]bool
	// imports holds every word of its import statements.
	imports map[string]bool
}

func scanModule(content []byte) *module {
	code := stringsAndComments.ReplaceAllString(Text(content[:min(len(content), maxScannedBytes)]), `""`)
	m := &module{defines: map[string]bool{}, imports: map[string]bool{}}
	for _, found := range topLevelName.FindAllStringSubmatch(code, -1) {
		m.defines[found[1]+found[2]] = true
	}
	for _, word := range pythonWord.FindAllString(strings.Join(importLine.FindAllString(code, -1), "\n"), -1) {
		m.imports[word] = true
	}
	return m
}

// entryPoint gives the function to call for a skill of this name, or "".
func (m *module) entryPoint(skill string) string {
	for _, names := range []map[string]bool{m.defines, m.imports} {
		for _, function := range []string{"execute", identifier(skill), strings.ToLower(identifier(skill))} {
			if names[function] {
				return function
			}
		}
	}
	return ""
}
