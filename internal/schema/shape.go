package schema

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

const (
	maxShapeFields = 200
	maxShapeForms  = 12
)

// The types of a Shape besides JSON's "string", "integer", "number", "object" and "array".
const (
	// Anything is a value of which the schema says too little, or too much, for a form.
	Anything = ""
	// OneValue is one of Choices. Booleans are such.
	OneValue = "choice"
	// OneForm is any of Forms.
	OneForm = "union"
)

// Shape is what a form needs to know of a subschema. Shapes form a cycle where a schema contains itself.
type Shape struct {
	Type               string
	Title, Description string
	// Default and each of Choices are JSON text. Default is empty if there is none.
	Default     string
	Choices     []string
	Constraints []string
	// Nullable is never set for OneValue, which has null among its Choices.
	Nullable bool
	// Short marks a string that is a code or a name, not prose.
	Short  bool
	Fields []Field
	Item   *Shape
	Forms  []*Shape
}

// Field is a property of an object.
type Field struct {
	Name     string
	Required bool
	Shape    *Shape
}

// ShapeOf describes a schema for a form. Only Validate says what the schema accepts.
func ShapeOf(raw json.RawMessage) *Shape {
	s := shaper{outline: readOutline(raw), known: map[*object]*Shape{}}
	// This is how tools say that they take no input. Further in, it means any object.
	if root, ok := s.root.(*object); ok && root.child("properties") != nil && root.get("additionalProperties") == nil && root.get("patternProperties") == nil {
		root.set("additionalProperties", false)
	}
	return s.of(s.root)
}

type shaper struct {
	*outline
	known map[*object]*Shape
}

func (s *shaper) of(subschema any) *Shape {
	written, _ := subschema.(*object)
	if shape, ok := s.known[written]; ok {
		return shape
	}
	shape := &Shape{}
	s.known[written] = shape
	v := s.view(nil, written)
	var forms []*Shape
	var choices []string
	for _, form := range s.branches(v, 0) {
		if listed := listedValues(form); listed != nil {
			choices = append(choices, listed...)
			continue
		}
		for _, name := range form.types() {
			switch name {
			case "null":
				choices = append(choices, "null")
			case "boolean":
				choices = append(choices, "true", "false")
			default:
				forms = append(forms, s.typed(form, name))
			}
		}
		if form.types() == nil {
			forms = append(forms, &Shape{})
		}
	}
	*shape = joined(forms, choices)
	shape.Title, shape.Description = v.text("title"), cmp.Or(strings.TrimSpace(v.text("description")), shape.Description)
	if value, ok := v.find("default"); ok {
		shape.Default = encode(value)
	}
	return shape
}

// branches gives each alternative together with what all of them share.
func (s *shaper) branches(v view, depth int) (forms []view) {
	alternatives := v.alternatives()
	if len(alternatives) == 0 || depth > maxRowDepth {
		return []view{v}
	}
	shared := &object{}
	for _, key := range v.names() {
		if !slices.Contains([]string{"oneOf", "anyOf", "allOf", "$ref", "title", "description"}, key) {
			shared.set(key, v.get(key))
		}
	}
	describes := false
	for _, alternative := range alternatives {
		own := s.view(nil, alternative)
		describes = describes || own.types() != nil || len(own.alternatives()) > 0
		forms = append(forms, s.branches(s.view(nil, alternative, shared), depth+1)...)
	}
	// Alternatives that only say which fields are required leave one form.
	if !describes {
		return []view{v}
	}
	return forms
}

func listedValues(v view) (listed []string) {
	if fixed, ok := v.find("const"); ok {
		return []string{encode(fixed)}
	}
	for _, value := range v.list("enum") {
		listed = append(listed, encode(value))
	}
	return listed
}

func (s *shaper) typed(v view, name string) *Shape {
	shape := &Shape{Type: name, Title: v.text("title"), Description: strings.TrimSpace(v.text("description")), Constraints: constraints(v)}
	switch name {
	case "string":
		shape.Short = v.get("format") != nil || v.get("pattern") != nil
	case "array":
		if v.get("prefixItems") != nil || v.list("items") != nil {
			shape.Type = Anything
		} else {
			shape.Item = s.of(v.get("items"))
		}
	case "object":
		properties := v.child("properties")
		if n := len(properties.names()); n > maxShapeFields || n == 0 && v.get("additionalProperties") != false {
			shape.Type = Anything
			break
		}
		for _, field := range properties.names() {
			shape.Fields = append(shape.Fields, Field{field, v.requires(field), s.of(properties.get(field))})
		}
	}
	return shape
}

// joined makes one shape of a value's typed forms and its listed values.
func joined(forms []*Shape, choices []string) Shape {
	if len(forms) == 0 {
		return Shape{Type: OneValue, Choices: choices}
	}
	others := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return choice == "null" })
	if len(others) > 0 {
		forms = append(forms, &Shape{Type: OneValue, Choices: others})
	}
	shape := *forms[0]
	if len(forms) > maxShapeForms {
		shape = Shape{}
	} else if len(forms) > 1 {
		shape = Shape{Type: OneForm, Forms: forms}
	}
	shape.Nullable = len(others) < len(choices)
	return shape
}
