package tuning

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/manifest"
	"skillyard/internal/schema"
	"skillyard/internal/search"
)

const (
	leastMistakes = 5
	// Longer lists and examples would bury a description.
	maxListedValues = 12
	maxExampleBytes = 80
)

func suggestWords(m *manifest.Manifest, lesson search.Lesson) []Suggestion {
	words := lesson.SharedWords(m.Name, m.Title, m.Description)
	if len(words) == 0 || m.Security.Classification.Sensitive() {
		return nil
	}
	return []Suggestion{{
		Kind: Words, Title: "Add callers' words to the description",
		Evidence: "Several teams use these words in the tasks that lead them to this skill, and its description lacks them.",
		Value:    "Related words: " + strings.Join(words, ", ") + ".",
	}}
}

// suggestParameter says nothing of what callers sent: the sentence comes from the schema and the examples.
func suggestParameter(m *manifest.Manifest, mistakes map[string]int64) []Suggestion {
	count := func(p schema.Parameter) int64 { return mistakes[schema.Child("", p.Name)] }
	parameters := slices.DeleteFunc(schema.Parameters(m.InputSchema), func(p schema.Parameter) bool { return p.Depth > 0 || count(p) < leastMistakes })
	slices.SortStableFunc(parameters, func(a, b schema.Parameter) int { return cmp.Compare(count(b), count(a)) })
	for _, p := range parameters {
		suggestion := Suggestion{
			Kind: Parameter, Title: fmt.Sprintf("Spell out what %q takes", p.Name), Parameter: p.Name, Value: ruleOf(p, m.Examples),
			Evidence: fmt.Sprintf("In 7 days, %d calls were turned away because it was wrong or missing.", count(p)),
		}
		if !suggestion.isIn(m) {
			return []Suggestion{suggestion}
		}
	}
	return nil
}

// ruleOf puts a parameter's schema into words, since models heed a description more than a keyword.
func ruleOf(p schema.Parameter, examples []manifest.Example) string {
	need := "Optional"
	if p.Required {
		need = "Required"
	}
	rules := append([]string{p.Type}, p.Constraints...)
	if len(p.Enum) > 0 && len(p.Enum) <= maxListedValues {
		rules = append(rules, "one of "+strings.Join(p.Enum, ", "))
	}
	rule := need + ": " + strings.Join(rules, "; ") + "."
	for _, example := range examples {
		var input map[string]json.RawMessage
		if json.Unmarshal(example.Input, &input) == nil && input[p.Name] != nil && len(input[p.Name]) <= maxExampleBytes {
			return rule + " For example, " + string(input[p.Name]) + "."
		}
	}
	return rule
}

// described is the description that the suggestion adds to.
func (s Suggestion) described(m *manifest.Manifest) string {
	if s.Parameter == "" {
		return m.Description
	}
	for _, p := range schema.Parameters(m.InputSchema) {
		if p.Depth == 0 && p.Name == s.Parameter {
			return p.Description
		}
	}
	return ""
}

func (s Suggestion) isIn(m *manifest.Manifest) bool {
	return s.Kind != Timeout && strings.Contains(s.described(m), s.Value)
}

func (s Suggestion) revisionOf(m *manifest.Manifest) manifest.Revision {
	description := s.described(m)
	if description != "" && strings.TrimRight(description, ".!?。！？") == description {
		description += "."
	}
	return manifest.Revision{Parameter: s.Parameter, Description: strings.TrimSpace(description + " " + s.Value)}
}
