package manifest

import (
	"encoding/json"
	"errors"
	"slices"

	"skillyard/internal/schema"
)

const (
	anyObject   = `{"type":"object"}`
	maxExamples = 100
)

// readSchemas takes each schema from the manifest, or from the file beside it, if there is one.
func (r *reader) readSchemas(inputFile, outputFile *node) {
	input := r.at("input_schema", "parameters_schema").orFile(inputFile)
	output := r.at("output_schema").orFile(outputFile)
	r.m.InputSchema, r.input = input.schema()
	r.m.OutputSchema, r.output = output.schema()
	if r.input == nil || !input.given() {
		return
	}
	if types := input.child("type", input.node.fields["type"]); types.given() && !slices.Contains(types.words(value.word), "object") {
		types.refuse("must be object, since a skill's input is a set of named values", `Make it an object, with this schema under "properties".`)
	}
	for _, bad := range r.input.BadDefaults() {
		input.inside(bad.Path).report(Warning, "bad-default",
			"This default breaks its own schema, so it is not applied. "+bad.Message, "Correct the default, or remove it.")
	}
}

func (v value) orFile(file *node) value {
	if file == nil {
		return v
	}
	if v.given() {
		if !slices.Equal(v.json(), file.json()) {
			v.report(Error, "conflicting-fields", v.label()+" differs from "+quote(file.file)+".", "Keep one of them.")
		}
		return v
	}
	v.node, v.near, v.r.places[v.pointer] = file, file, file
	return v
}

// inside points at a place within a schema or example.
func (v value) inside(pointer string) value {
	v.near, v.pointer = v.near.closest(pointer), v.pointer+pointer
	return v
}

// schema gives the schema's JSON, and its compiled form unless it is wrong.
func (v value) schema() (json.RawMessage, *schema.Schema) {
	raw := v.json()
	if !v.given() {
		raw = json.RawMessage(anyObject)
	}
	compiled, err := schema.Compile(raw)
	if problem, ok := errors.AsType[*schema.Error](err); ok {
		v.inside(problem.Pointer).report(Error, "invalid-schema", problem.Reason, problem.Fix)
	}
	return raw, compiled
}

// fitting reads data that must pass a schema.
func (v value) fitting(s *schema.Schema, fillDefaults bool) json.RawMessage {
	raw, decoded := v.data()
	if raw == nil || s == nil || v.r.errors >= maxFindings {
		return raw
	}
	if fillDefaults {
		s.FillDefaults(decoded)
	}
	for _, detail := range s.Validate(decoded) {
		v.inside(detail.Path).report(Error, "schema-mismatch", v.label()+" does not fit its schema. "+detail.Message, "Correct it, or the schema.")
	}
	return raw
}

func (r *reader) readExamples() {
	for _, example := range r.at("examples").items(maxExamples) {
		if !example.isMapping() {
			continue
		}
		before := r.errors
		r.m.Examples = append(r.m.Examples, Example{
			Description: example.field("description").text(maxLine),
			Input:       example.field("input").require("{text: hello}").fitting(r.input, true),
			Output:      example.field("output").fitting(r.output, false),
		})
		// Each failing check may take its whole time limit, so the first wrong example ends the reading.
		if r.errors > before || r.deadline.passed() {
			return
		}
	}
}
