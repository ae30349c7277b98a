package views

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"skillyard/internal/schema"
	"skillyard/internal/schema/form"
	"skillyard/internal/text"
)

var typeWords = map[string]string{
	"string": "Text", "integer": "Whole number", "number": "Number", "object": "Fields", "array": "List",
	schema.OneValue: "Listed value", schema.Anything: "JSON",
}

func inputAttributes(n *form.Node) templ.Attributes {
	attributes := templ.Attributes{"id": n.Name, "name": n.Name, "required": n.Required, "autofocus": n.Focus, "aria-describedby": n.Name + "-note"}
	if n.Problem != "" {
		attributes["aria-invalid"] = "true"
	}
	if n.Default != "" && (n.Mode == form.JSON || n.Type != schema.OneValue) {
		attributes["placeholder"] = "Default: " + text.Clip(n.Default, 80)
	}
	return attributes
}

func takesLines(n *form.Node) bool {
	return n.Type == "string" && (!n.Short || strings.Contains(n.Text, "\n"))
}

func inputRows(typed string, least int) int { return min(max(strings.Count(typed, "\n")+1, least), 16) }

// inputHints are a field's description and its rules, each on a line of its own.
func inputHints(n *form.Node) []string {
	rules := n.Constraints
	if n.Type == "integer" || n.Type == "number" {
		rules = append([]string{typeWords[n.Type]}, rules...)
	}
	return slices.DeleteFunc([]string{text.Clip(n.Description, 400), strings.Join(rules, ", ")}, func(s string) bool { return s == "" })
}

func unchosenLabel(n *form.Node) string {
	switch {
	case n.Default != "":
		return "Default: " + choiceLabels([]string{n.Default})[0]
	case n.Required:
		return "Choose"
	}
	return "Not set"
}

// choiceLabels drops the quotes of strings, unless one would then look blank or like another choice.
func choiceLabels(choices []string) []string {
	labels := slices.Clone(choices)
	for i, choice := range choices {
		var word string
		if json.Unmarshal([]byte(choice), &word) == nil && strings.TrimSpace(word) != "" && !slices.Contains(choices, word) {
			labels[i] = word
		}
	}
	return labels
}

// formLabels names each of a union's forms by its title, its fixed value, its fields or its type.
func formLabels(forms []*schema.Shape) (labels []string) {
	for _, shape := range forms {
		var fixed string
		var fields []string
		for _, field := range shape.Fields {
			if fields = append(fields, field.Name); fixed == "" && len(field.Shape.Choices) == 1 {
				fixed = choiceLabels(field.Shape.Choices)[0]
			}
		}
		labels = append(labels, text.Clip(cmp.Or(shape.Title, fixed, strings.Join(fields, ", "), typeWords[shape.Type]), 32))
	}
	return labels
}
