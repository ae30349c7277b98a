package gate

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"skillyard/internal/manifest"
	"skillyard/internal/schema"
	"skillyard/internal/search"
	"skillyard/internal/text"
)

// Past these, models choose and fill in a tool less reliably.
const (
	maxDescription = 120
	maxRequired    = 3
	maxNesting     = 2
	// heavyOverlap is the share of two descriptions' words that both have.
	heavyOverlap = 0.7
)

var saysWhen = regexp.MustCompile(`(?i)\buse(?:d| it| this(?: skill| tool)?)?\s+when|使用时机|使用時機`)

func checkWording(_ context.Context, skill *manifest.Skill) (findings manifest.Findings, _ error) {
	advise := func(rule, pointer, reason, fix string) {
		findings = append(findings, skill.Finding(manifest.Advice, rule, pointer, reason, fix))
	}
	m := skill.Manifest
	if n := utf8.RuneCountInString(m.Description); n > maxDescription {
		advise("long-description", "/description", fmt.Sprintf("The description has %d characters, and a model reads it on every turn.", n),
			fmt.Sprintf("Keep it to %d, and move the rest to README.md.", maxDescription))
	}
	if !saysWhen.MatchString(m.Description) {
		advise("no-use-when", "/description", "The description does not say when to use the skill.", `Add a sentence that starts "Use when" (or 使用时机).`)
	}

	var required, deep, undocumented []string
	for _, p := range schema.Parameters(m.InputSchema) {
		if p.Depth == 0 && p.Required {
			required = append(required, p.Path)
		}
		if p.Depth == maxNesting {
			deep = append(deep, p.Path)
		}
		if strings.TrimSpace(p.Description) == "" {
			undocumented = append(undocumented, p.Path)
		}
	}
	if len(required) > maxRequired {
		advise("many-required", "/input_schema/required", fmt.Sprintf("%d parameters are required: %s.", len(required), list(required)),
			fmt.Sprintf("Give defaults to all but %d, or split the skill.", maxRequired))
	}
	if deep != nil {
		advise("deep-nesting", "/input_schema/properties", fmt.Sprintf("Parameters nest more than %d deep: %s.", maxNesting, list(deep)), "Flatten them.")
	}
	if undocumented != nil {
		advise("undocumented-parameter", "/input_schema/properties/"+undocumented[0], "These parameters have no description: "+list(undocumented)+".", "Say what each one means, with its unit or format.")
	}
	return findings, nil
}

func (in *inspection) checkOverlap(ctx context.Context, skill *manifest.Skill) (_ manifest.Findings, err error) {
	m := skill.Manifest
	var neighbours []Neighbour
	if in.Catalogue != nil {
		if neighbours, err = in.Catalogue.Similar(ctx, m.Description); err != nil {
			return nil, err
		}
	}
	for _, other := range in.readable {
		neighbours = append(neighbours, Neighbour{other.Manifest.Name, other.Manifest.Description})
	}
	own := in.wordsOf(m.Description)
	for _, other := range neighbours {
		if other.Name != m.Name && own.Overlap(in.wordsOf(other.Description)) >= heavyOverlap {
			return manifest.Findings{skill.Finding(manifest.Advice, "overlap", "/description",
				fmt.Sprintf("It reads much like %s: %q.", other.Name, text.Clip(other.Description, maxDescription)),
				"Use or extend that skill, or say in the description how this one differs.")}, nil
		}
	}
	return nil, nil
}

// wordsOf remembers, because a repository's descriptions are each compared with all the others.
func (in *inspection) wordsOf(description string) search.Words {
	if _, ok := in.words[description]; !ok {
		in.words[description] = search.WordsOf(description)
	}
	return in.words[description]
}

func list(names []string) string {
	const shown = 6
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
