package wheels

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"skillyard/internal/text"
)

const (
	maxRequirements = 500
	fixRequirement  = "Write a package's name and versions, such as `requests>=2.31`. Put a private package's wheel in wheels/."
	versionClause   = `(?:~=|===?|!=|<=?|>=?)\s*[\w.*+!-]+`
	markerTerm      = `(?:[a-z_.]+|"[\w .*+!,-]*"|'[\w .*+!,-]*'|[\s()<>=!~])`
)

var (
	specifier = regexp.MustCompile(`^([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(?:\[[\w\s.,-]*\])?\s*` +
		`\(?\s*(?:` + versionClause + `(?:\s*,\s*` + versionClause + `)*)?\s*\)?\s*(?:;` + markerTerm + `+)?$`)
	hashOption  = regexp.MustCompile(`\s--hash[= ]sha256:([0-9a-fA-F]{64})\b`)
	anyOption   = regexp.MustCompile(`(?:^|\s)(-[\w-]*)`)
	comment     = regexp.MustCompile(`(?:^|\s)#.*`)
	archiveName = regexp.MustCompile(`(?i)\.(?:whl|zip|tar|tgz|tbz|txz|tlz|tar\.\w+)$`)
	separators  = regexp.MustCompile(`[-_.]+`)
	lineBreak   = regexp.MustCompile(`\r\n?|\n`)
)

// Problem is a fault in a skill's requirements or wheels. File is a path among the skill's files.
type Problem struct {
	File        string
	Line        int
	Reason, Fix string
}

// Problems is the error for what the author, not the operator, must mend.
type Problems []Problem

func (ps Problems) Error() string { return ps[0].Reason }

// requirement is one line that is safe to hand to pip.
type requirement struct {
	name, text string
	// line is 0 for one of the operator's base packages.
	line   int
	hashes []string
}

// parseRequirements lets through only names, extras, versions, markers and hashes.
func parseRequirements(file string, content []byte) (found []requirement, problems Problems) {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // Neither decoder fails.
	var joined strings.Builder
	first := 0
	for i, line := range lineBreak.Split(string(decoded)+"\n", -1) {
		if joined.Len() == 0 {
			first = i + 1
		}
		line, continues := strings.CutSuffix(strings.TrimRight(comment.ReplaceAllString(line, ""), " \t"), `\`)
		if joined.WriteString(line); continues {
			continue
		}
		whole := strings.Join(strings.Fields(joined.String()), " ")
		if joined.Reset(); whole == "" {
			continue
		}
		if len(found)+len(problems) == maxRequirements {
			return nil, Problems{{file, first, fmt.Sprintf("There are more than %d requirements.", maxRequirements), "List only what the skill imports."}}
		}
		if r, fault := parseRequirement(whole); fault != "" {
			problems = append(problems, Problem{file, first, fault, fixRequirement})
		} else {
			r.line = first
			found = append(found, r)
		}
	}
	return found, problems
}

// parseRequirement never repeats a URL or an option's value, which may hold a password.
func parseRequirement(line string) (r requirement, fault string) {
	for _, match := range hashOption.FindAllStringSubmatch(line, -1) {
		r.hashes = append(r.hashes, strings.ToLower(match[1]))
	}
	r.text = strings.TrimSpace(hashOption.ReplaceAllString(line, ""))
	option, match := anyOption.FindStringSubmatch(r.text), specifier.FindStringSubmatch(r.text)
	switch {
	case option != nil && option[1] == "--hash":
		return r, "A hash must read --hash=sha256: and 64 hex digits, after its requirement."
	case option != nil:
		return r, fmt.Sprintf("The option %s is not allowed: the server decides where packages come from.", text.Clip(option[1], 40))
	case strings.ContainsAny(r.text, `@/\:`) || strings.HasPrefix(r.text, ".") || match != nil && archiveName.MatchString(match[1]):
		return r, "A URL or a path is not allowed: packages come from the server's index or from wheels/."
	case match == nil:
		return r, fmt.Sprintf("%q is not a requirement.", text.Clip(r.text, 100))
	}
	r.name = canonical(match[1])
	return r, ""
}

// canonical spells a package's name as indexes compare it.
func canonical(name string) string { return strings.ToLower(separators.ReplaceAllString(name, "-")) }

func lines(requirements []requirement) (texts []string) {
	for _, r := range requirements {
		texts = append(texts, r.text)
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}
