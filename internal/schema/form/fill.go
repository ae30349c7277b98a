package form

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"skillyard/internal/schema"
	"skillyard/internal/text"
)

// Fill makes the form for a shape, showing a value.
func Fill(shape *schema.Shape, value json.RawMessage) *Node {
	var b builder
	if _, err := schema.Decode(value); err == nil {
		if root := b.filled(shape, true, bytes.TrimSpace(value)); b.nodes <= maxNodes {
			return root.asRoot()
		}
	}
	return asJSON(shape, true, value).asRoot()
}

// builder counts nodes, since a small schema can describe a form without end.
type builder struct{ nodes int }

func asJSON(shape *schema.Shape, required bool, value json.RawMessage) *Node {
	var laidOut bytes.Buffer
	if json.Indent(&laidOut, value, "", "  ") == nil {
		value = laidOut.Bytes()
	}
	return &Node{Shape: shape, Required: required, Mode: JSON, Text: text.PlainJSON(string(value))}
}

// needed reports whether a field must be filled in. The gateway fills in a default.
func needed(field schema.Field) bool { return field.Required && field.Shape.Default == "" }

// blank is a node with no value. above holds the blank objects around it.
func (b *builder) blank(shape *schema.Shape, required bool, above ...*schema.Shape) *Node {
	b.nodes++
	n := &Node{Shape: shape, Required: required, Mode: Open}
	switch shape.Type {
	case schema.Anything:
		n.Mode = JSON
	case schema.OneValue:
		if required && len(shape.Choices) == 1 {
			n.Text = "0"
		}
	case schema.OneForm:
		n.Text = "0"
		for _, form := range shape.Forms {
			n.Children = append(n.Children, b.blank(form, required, above...))
		}
	case "object":
		if n.Mode = Closed; required && b.nodes < openNodes && !slices.Contains(above, shape) {
			b.open(n, above...)
		}
	}
	return n
}

func (b *builder) open(n *Node, above ...*schema.Shape) {
	n.Mode, above = Open, append(slices.Clip(above), n.Shape)
	for _, field := range n.Fields {
		n.Children = append(n.Children, b.blank(field.Shape, needed(field), above...))
	}
}

func (b *builder) filled(shape *schema.Shape, required bool, value json.RawMessage) *Node {
	if value == nil || shape.Nullable && shape.Type != schema.Anything && string(value) == "null" {
		n := b.blank(shape, required)
		n.Null = value != nil
		return n
	}
	if b.nodes++; b.nodes > maxNodes || !holds(shape, required, value) {
		return asJSON(shape, required, value)
	}
	n := &Node{Shape: shape, Required: required, Mode: Open}
	switch shape.Type {
	case "string":
		n.Text = parse[string](value)
	case schema.OneValue:
		n.Text = strconv.Itoa(choiceOf(shape, value))
	case schema.OneForm:
		chosen := formOf(shape, required, value)
		n.Text = strconv.Itoa(chosen)
		for i, form := range shape.Forms {
			if i == chosen {
				n.Children = append(n.Children, b.filled(form, required, value))
			} else {
				n.Children = append(n.Children, b.blank(form, required))
			}
		}
	case "object":
		members := parse[map[string]json.RawMessage](value)
		for _, field := range shape.Fields {
			n.Children = append(n.Children, b.filled(field.Shape, needed(field), members[field.Name]))
		}
	case "array":
		items := parse[[]json.RawMessage](value)
		for _, item := range items[:min(len(items), maxNodes)] {
			n.Children = append(n.Children, b.filled(shape.Item, true, item))
		}
	default:
		n.Text = string(value)
	}
	return n
}

// holds reports whether a shape's own control would give the value back unchanged.
func holds(shape *schema.Shape, required bool, value json.RawMessage) bool {
	switch shape.Type {
	case "string":
		// An empty box means no value, and browsers rewrite carriage returns and NULs.
		text := parse[string](value)
		return text != "" && !strings.ContainsAny(text, "\r\x00")
	case "integer", "number":
		return value[0] == '-' || value[0] >= '0' && value[0] <= '9'
	case schema.OneValue:
		return choiceOf(shape, value) >= 0
	case schema.OneForm:
		return formOf(shape, required, value) >= 0
	case "array":
		return value[0] == '[' && (required || len(parse[[]json.RawMessage](value)) > 0)
	case "object":
		members := parse[map[string]json.RawMessage](value)
		for _, field := range shape.Fields {
			delete(members, field.Name)
		}
		return value[0] == '{' && len(members) == 0
	}
	return false
}

func choiceOf(shape *schema.Shape, value json.RawMessage) int {
	want, _ := schema.Decode(value)
	return slices.IndexFunc(shape.Choices, func(choice string) bool {
		listed, _ := schema.Decode([]byte(choice))
		return reflect.DeepEqual(listed, want)
	})
}

// formOf tells objects apart by their required fields and fixed values.
func formOf(shape *schema.Shape, required bool, value json.RawMessage) int {
	members := parse[map[string]json.RawMessage](value)
	return slices.IndexFunc(shape.Forms, func(form *schema.Shape) bool {
		return holds(form, required, value) && !slices.ContainsFunc(form.Fields, func(field schema.Field) bool {
			member, given := members[field.Name]
			return !given && needed(field) || given && field.Shape.Type == schema.OneValue && choiceOf(field.Shape, member) < 0
		})
	})
}

// parse gives the zero value for JSON of another type.
func parse[T any](value json.RawMessage) (parsed T) {
	_ = json.Unmarshal(value, &parsed)
	return parsed
}
