package manifest

import (
	"regexp"
	"strings"
)

// entryLine matches "key: value", giving what precedes the key, the key and the value.
var entryLine = regexp.MustCompile(`^( *(?:- +)?)([\w-]+):[ \t]+(\S.*)$`)

func isProseKey(_ int, key string) bool {
	return key == "description" || key == "title" || key == "message"
}

// quoteProse puts quotes around the sentences that YAML chokes on, such as "Use when: …" or
// "@Observable …", where the author plainly meant text. Every line keeps its number.
func quoteProse(source string, prose func(indent int, key string) bool) string {
	lines := strings.Split(source, "\n")
	for i := 0; i < len(lines); i++ {
		parts := entryLine.FindStringSubmatch(lines[i])
		if parts == nil {
			continue
		}
		lead, key, value := parts[1], parts[2], parts[3]
		block := value[0] == '|' || value[0] == '>'
		if !block && !prose(len(lead), key) {
			continue
		}
		first := i
		i = lastLineOf(lines, first, len(lead))
		value = strings.TrimSpace(strings.Join(append([]string{value}, lines[first+1:i+1]...), "\n"))
		if block || !isSentence(value) {
			continue
		}
		quoted := lead + key + ": '" + strings.ReplaceAll(value, "'", "''") + "'"
		copy(lines[first:], strings.Split(quoted, "\n"))
	}
	return strings.Join(lines, "\n")
}

// lastLineOf finds where the value that starts on line first ends.
func lastLineOf(lines []string, first, indent int) int {
	last := first
	for i := first + 1; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) == "" {
			continue
		}
		if len(lines[i])-len(strings.TrimLeft(lines[i], " ")) <= indent {
			break
		}
		last = i
	}
	return last
}

// isSentence reports whether a value is broken as YAML, other than by an unclosed quote or a
// wrongly indented field below it, which are mistakes that the author should hear of.
func isSentence(value string) bool {
	if _, err := loadYAML("key: " + value); err == nil || strings.HasPrefix(value, "{") {
		return false
	}
	first, rest, _ := strings.Cut(value, "\n")
	if strings.ContainsAny(first[:1], `"'`) && strings.Count(value, first[:1]) == 1 {
		return false
	}
	return !fieldLine.MatchString(rest)
}

var fieldLine = regexp.MustCompile(`(?m)^ *[a-z_]+[a-zA-Z_]*:( |$)`)
