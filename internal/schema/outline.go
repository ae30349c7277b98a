package schema

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// outline reads a schema as its author wrote it, to describe it rather than to enforce it.
type outline struct {
	root any
	// work bounds the walk, since references can multiply a small schema without limit.
	work int
}

const (
	maxOutlineWork = 50_000
	bytesPerWork   = 64
)

func readOutline(raw json.RawMessage) *outline {
	if _, err := Decode(raw); err != nil {
		return &outline{}
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return &outline{root: readOrdered(decoder)}
}

// view is a subschema with its "$ref" and "allOf" merged in.
type view struct {
	*object
	// trail holds the subschemas on the way here; recursive says that one of them came up again.
	trail     []*object
	recursive bool
}

// view merges the given subschemas. Where they disagree, the first wins.
func (o *outline) view(trail []*object, subschemas ...any) view {
	merged := view{object: &object{}, trail: slices.Clone(trail)}
	for _, s := range subschemas {
		o.merge(&merged, s, trail)
	}
	return merged
}

func (o *outline) merge(into *view, subschema any, above []*object) {
	s, ok := subschema.(*object)
	if o.work++; !ok || o.work > maxOutlineWork || slices.Contains(into.trail[len(above):], s) {
		return
	}
	into.recursive = into.recursive || slices.Contains(above, s)
	into.trail = append(into.trail, s)
	for _, key := range s.keys {
		o.work += cost(key, s.values[key])
		_, taken := into.find(key)
		switch {
		case key == "required":
			into.set(key, slices.Concat(into.list(key), s.list(key)))
		case key == "properties":
			into.set(key, mergeProperties(into.child(key), s.child(key)))
		case !taken:
			into.set(key, s.values[key])
		}
	}
	if ref := s.text("$ref"); ref == "#" || strings.HasPrefix(ref, "#/") {
		o.merge(into, lookup(o.root, fragment(ref)), above)
	}
	for _, sub := range s.list("allOf") {
		o.merge(into, sub, above)
	}
}

// cost weighs the keywords that are copied or shown each time a subschema is used.
func cost(keyword string, v any) int {
	switch keyword {
	case "description", "default", "const", "enum", "examples", "pattern", "format", "required", "type":
		return len(encode(v)) / bytesPerWork
	case "properties":
		properties, _ := v.(*object)
		return len(properties.names())
	}
	return 1
}

func mergeProperties(first, second *object) *object {
	if first == nil {
		return second
	}
	merged := &object{}
	for _, from := range []*object{first, second} {
		for _, name := range from.names() {
			sub := from.get(name)
			if earlier, ok := merged.find(name); ok {
				both := &object{}
				both.set("allOf", []any{earlier, sub})
				sub = both
			}
			merged.set(name, sub)
		}
	}
	return merged
}

func (v view) alternatives() []any { return slices.Concat(v.list("oneOf"), v.list("anyOf")) }

func (v view) requires(name string) bool { return slices.Contains(v.list("required"), any(name)) }

// types gives the declared types, or the one that the keywords imply.
func (v view) types() (names []string) {
	for _, t := range append(slices.Clone(v.list("type")), v.get("type")) {
		if name, ok := t.(string); ok {
			names = append(names, name)
		}
	}
	fixed, isFixed := v.find("const")
	switch {
	case names != nil:
		return names
	case v.get("properties") != nil:
		return []string{"object"}
	case v.get("items") != nil || v.get("prefixItems") != nil:
		return []string{"array"}
	case isFixed:
		return []string{typeOf(fixed)}
	case len(v.list("enum")) > 0:
		return []string{typeOf(v.list("enum")[0])}
	}
	return nil
}
