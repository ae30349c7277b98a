package search

import (
	"strings"

	"skillyard/internal/manifest"
	"skillyard/internal/schema"
)

// Document is the searchable text of one skill.
type Document struct {
	ID          int64
	Name        string
	Title       string
	Description string
	Category    string
	Tags        []string
	// Parameters holds the input's names, descriptions and enum values.
	Parameters string
	Examples   string
	// Sensitive keeps out whatever was learned about the skill.
	Sensitive bool
}

// DocumentOf is the searchable text of a skill's manifest.
func DocumentOf(skillID int64, m *manifest.Manifest) Document {
	var parameters, examples []string
	for _, p := range schema.Parameters(m.InputSchema) {
		parameters = append(append(parameters, p.Name, p.Description), p.Enum...)
	}
	for _, example := range m.Examples {
		examples = append(examples, example.Description, string(example.Input))
	}
	return Document{
		ID: skillID, Name: m.Name, Title: m.Title, Description: m.Description, Category: m.Category, Tags: m.Tags,
		Parameters: strings.Join(parameters, " "), Examples: strings.Join(examples, " "), Sensitive: m.Security.Classification.Sensitive(),
	}
}

// How many times a word counts in each field. They are whole numbers so that the index's totals do not drift.
const (
	nameWeight        = 8
	labelWeight       = 6
	descriptionWeight = 4
	parameterWeight   = 2
	exampleWeight     = 1
)

// maxFieldWords bounds what one skill can cost the index.
const maxFieldWords = 2000

// wordCounts returns the weighted count of each word, and their sum.
func (d Document) wordCounts() (counts map[string]int32, length int32) {
	counts = map[string]int32{}
	add := func(text string, weight int32) {
		for _, w := range words(text, maxFieldWords) {
			if !stopWords[w] {
				counts[w] += weight
				length += weight
			}
			// A pair's characters are indexed too, so that a query of one character finds it.
			for _, char := range pairCharacters(w) {
				counts[char] += weight
			}
		}
	}
	add(d.Name, nameWeight)
	add(d.Title, labelWeight)
	add(d.Category, labelWeight)
	add(strings.Join(d.Tags, " "), labelWeight)
	add(d.Description, descriptionWeight)
	add(d.Parameters, parameterWeight)
	add(d.Examples, exampleWeight)
	return counts, length
}
