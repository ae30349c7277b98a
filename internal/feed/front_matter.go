package feed

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillyard/internal/manifest"
)

var (
	// strictHeader is the only form of front matter that the command finds.
	strictHeader = regexp.MustCompile(`(?s)\A---\r?\n(.*?)\r?\n---`)
	entryStart   = regexp.MustCompile(`(?m)^["']?\w[^:\n]*:`)
)

// conform returns a SKILL.md as it is if the command can read it. Publishing takes much that the command
// does not, such as a byte order mark, a title for a name or a bare colon: those files get new front matter.
func conform(content []byte, name, description string) ([]byte, error) {
	if found := strictHeader.FindSubmatch(content); found != nil {
		var fields map[string]any
		if yaml.Unmarshal(found[1], &fields) == nil {
			if written, _ := fields["description"].(string); fields["name"] == name && strings.TrimSpace(written) == description {
				return content, nil
			}
		}
	}
	others := otherFields(manifest.Header(content))
	header, err := yaml.Marshal(struct {
		Name, Description string
		Others            map[string]any `yaml:",inline"`
	}{name, description, others})
	return []byte("---\n" + string(header) + "---\n\n" + manifest.Body(content)), err
}

// otherFields reads each top-level entry alone, so that one that is not YAML spoils no other. That one is kept as text.
func otherFields(header string) map[string]any {
	fields := map[string]any{}
	starts := entryStart.FindAllStringIndex(header, -1)
	if yaml.Unmarshal([]byte(header), &fields) == nil {
		starts = nil
	}
	for i, at := range starts {
		end := len(header)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if yaml.Unmarshal([]byte(header[at[0]:end]), &fields) != nil {
			fields[strings.Trim(header[at[0]:at[1]], `"': `)] = strings.Join(strings.Fields(header[at[1]:end]), " ")
		}
	}
	delete(fields, "name")
	delete(fields, "description")
	return fields
}
