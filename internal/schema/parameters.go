package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	maxRows     = 500
	maxRowDepth = 8
)

// Parameter is one row of a table that describes a schema.
type Parameter struct {
	// Path reads like "stops[].city".
	Path string `json:"path"`
	Name string `json:"name"`
	// Depth is 0 for a property of the top object.
	Depth int `json:"depth"`
	// Type reads like "string", "array of number" or "string or object".
	Type string `json:"type"`
	// Required means required whenever the object that holds it is given.
	Required    bool   `json:"required"`
	Description string `json:"description,omitempty"`
	// Default and each of Enum are JSON text. Default is empty if there is none.
	Default     string   `json:"default,omitempty"`
	Enum        []string `json:"enum,omitempty"`
	Constraints []string `json:"constraints,omitempty"`
}

// constraintWords lists the keywords worth showing, in the order that they are shown.
var constraintWords = [][2]string{
	{"format", "format %v"},
	{"minimum", "at least %v"}, {"exclusiveMinimum", "more than %v"},
	{"maximum", "at most %v"}, {"exclusiveMaximum", "less than %v"}, {"multipleOf", "multiple of %v"},
	{"minLength", "at least %v characters"}, {"maxLength", "at most %v characters"}, {"pattern", "matches %v"},
	{"minItems", "at least %v items"}, {"maxItems", "at most %v items"},
	{"minProperties", "at least %v fields"}, {"maxProperties", "at most %v fields"},
}

// Parameters lists a schema's properties in the author's order, each followed by those inside it.
// It stops where a schema contains itself.
func Parameters(raw json.RawMessage) []Parameter {
	t := table{outline: readOutline(raw)}
	t.addChildren(t.view(nil, t.root), "", 0)
	return t.rows
}

type table struct {
	*outline
	rows []Parameter
}

func (t *table) addChildren(parent view, prefix string, depth int) {
	if parent.recursive || depth > maxRowDepth {
		return
	}
	forms := t.forms(parent)
	objects := 0
	for _, form := range forms[1:] {
		if form.get("properties") != nil {
			objects++
		}
	}
	for i, form := range forms {
		if form.recursive {
			continue
		}
		properties := form.child("properties")
		for _, name := range properties.names() {
			path := strings.TrimPrefix(prefix+"."+name, ".")
			if len(t.rows) >= maxRows || slices.ContainsFunc(t.rows, func(p Parameter) bool { return p.Path == path }) {
				continue
			}
			property := t.view(form.trail, properties.get(name))
			row := t.describe(property)
			row.Path, row.Name, row.Depth = path, name, depth
			row.Required = parent.requires(name) || form.requires(name) && (i == 0 || objects == 1)
			t.rows = append(t.rows, row)
			t.addChildren(property, path, depth+1)
		}
		if items := form.child("items"); items != nil {
			t.addChildren(t.view(form.trail, items), prefix+"[]", depth)
		}
	}
}

// forms gives a subschema, then each of its alternatives.
func (t *table) forms(v view) []view {
	forms := []view{v}
	if v.recursive {
		return forms
	}
	for _, alternative := range v.alternatives() {
		forms = append(forms, t.forms(t.view(v.trail, alternative))...)
	}
	return forms
}

func (t *table) describe(v view) Parameter {
	row := Parameter{Type: cmp.Or(t.typeName(v), "any")}
	if value, ok := v.find("default"); ok {
		row.Default = encode(value)
	}
	for _, form := range t.forms(v) {
		row.Description = cmp.Or(row.Description, strings.TrimSpace(form.text("description")))
		values := slices.Concat(form.list("enum"), t.view(nil, form.get("items")).list("enum"))
		if fixed, ok := form.find("const"); ok {
			values = []any{fixed}
		}
		for _, value := range values {
			row.Enum = append(row.Enum, encode(value))
		}
		row.Constraints = append(row.Constraints, constraints(form)...)
	}
	return row
}

func (t *table) typeName(v view) string {
	var names []string
	for _, form := range t.forms(v) {
		for _, name := range form.types() {
			if items := form.child("items"); name == "array" && items != nil && !form.recursive {
				if inner := t.typeName(t.view(form.trail, items)); strings.Contains(inner, " or ") {
					name += " of (" + inner + ")"
				} else if inner != "" {
					name += " of " + inner
				}
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return strings.Join(names, " or ")
}

func constraints(v view) (phrases []string) {
	upgradeExclusive(v.values, "minimum", "exclusiveMinimum")
	upgradeExclusive(v.values, "maximum", "exclusiveMaximum")
	for _, words := range constraintWords {
		if limit := v.get(words[0]); limit != nil {
			phrase := fmt.Sprintf(words[1], limit)
			if limit == json.Number("1") {
				phrase = strings.TrimSuffix(phrase, "s")
			}
			phrases = append(phrases, phrase)
		}
	}
	if v.get("uniqueItems") == true {
		phrases = append(phrases, "no repeats")
	}
	return phrases
}
