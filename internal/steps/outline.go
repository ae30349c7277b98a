package steps

import (
	"encoding/json"
	"maps"
	"slices"
)

// outline is the part of a schema that says which fields there can be. Other keywords only narrow what
// it allows, so what it rules out is certain. It is nil where nothing is known.
type outline map[string]any

func outlineOf(raw json.RawMessage) outline {
	var value any
	_ = json.Unmarshal(raw, &value) // What is not a schema rules nothing out.
	return asOutline(value)
}

func asOutline(value any) outline {
	// Draft 7 ignores what stands beside a reference.
	if o, _ := value.(map[string]any); o["$ref"] == nil {
		return o
	}
	return nil
}

func (o outline) properties() map[string]any {
	properties, _ := o["properties"].(map[string]any)
	return properties
}

func (o outline) names() []string { return slices.Sorted(maps.Keys(o.properties())) }

// verdict is what a schema says of a field, from least doubt to most.
type verdict int

const (
	possible verdict = iota
	unlisted
	ruledOut
)

func (o outline) field(name string) (outline, verdict) {
	kind, _ := o["type"].(string)
	if name == anyItem {
		if kind != "" && kind != "array" {
			return nil, ruledOut
		}
		if o["prefixItems"] != nil {
			return nil, possible
		}
		return asOutline(o["items"]), possible
	}
	property, listed := o.properties()[name]
	switch {
	case kind != "" && kind != "object":
		return nil, ruledOut
	case listed:
		return asOutline(property), possible
	case o["patternProperties"] != nil:
		return nil, possible
	case o["additionalProperties"] == false:
		return nil, ruledOut
	case len(o.properties()) == 0 || slices.ContainsFunc([]string{"additionalProperties", "allOf", "anyOf", "oneOf", "if"}, func(key string) bool { return o[key] != nil }):
		return nil, possible
	}
	return nil, unlisted
}

// follow returns the first field of the path that is in doubt, and the fields that there are in its place.
func (o outline) follow(path []string) (v verdict, at int, known []string) {
	for i, name := range path {
		next, v := o.field(name)
		if v != possible {
			return v, i, o.names()
		}
		o = next
	}
	return possible, 0, nil
}

// needs reports whether a value without the field is refused. A default, which may lie behind a reference, fills it in.
func (o outline) needs(name string) bool {
	required, _ := o["required"].([]any)
	property, _ := o.properties()[name].(map[string]any)
	_, hasDefault := property["default"]
	return slices.Contains(required, any(name)) && !hasDefault && property["$ref"] == nil && property["allOf"] == nil && o["allOf"] == nil
}
