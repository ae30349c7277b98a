package ui

import (
	"cmp"
	"net/url"

	"github.com/a-h/templ"
)

// Form is what was typed into a form and why it was refused. The zero value is a fresh form.
type Form struct {
	Values url.Values
	// Field names the field that Problem is about, if it is about one.
	Field   string
	Problem string
}

// Refused reports whether the form came back with a problem.
func (f Form) Refused() bool { return f.Problem != "" }

// Field describes one control of a form.
type Field struct {
	Name  string
	Label string
	Hint  string
	// Type is an input's type; the default is text.
	Type string
	// Default is the value until something else is typed.
	Default      string
	Placeholder  string
	Autocomplete string
	Optional     bool
	// ID is needed only where a page has two fields of one name.
	ID string
}

// Option is one choice of a select.
type Option struct {
	Value string
	Label string
}

// Options makes choices of stored values, labelled with their words.
func Options[S ~string](values ...S) []Option {
	options := make([]Option, len(values))
	for i, v := range values {
		options[i] = Option{Value: string(v), Label: Words(v)}
	}
	return options
}

func (f Field) id() string { return cmp.Or(f.ID, "field-"+f.Name) }

func (f Form) value(field Field) string {
	if field.Type == "password" || field.Type == "file" {
		return ""
	}
	if f.Values.Has(field.Name) {
		return f.Values.Get(field.Name)
	}
	return field.Default
}

func (f Form) attributes(field Field) templ.Attributes {
	attributes := templ.Attributes{"id": field.id(), "name": field.Name, "required": !field.Optional}
	if field.Placeholder != "" {
		attributes["placeholder"] = field.Placeholder
	}
	if field.Autocomplete != "" {
		attributes["autocomplete"] = field.Autocomplete
	}
	if f.Field == field.Name {
		attributes["aria-invalid"] = "true"
	}
	if f.Field == field.Name || field.Hint != "" {
		attributes["aria-describedby"] = field.id() + "-note"
	}
	return attributes
}
