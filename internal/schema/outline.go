package schema

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// object is a JSON object that remembers the order of its keys. A nil one is empty.
type object struct {
	keys   []string
	values map[string]any
}

func (o *object) get(key string) any {
	v, _ := o.find(key)
	return v
}

func (o *object) find(key string) (any, bool) {
	if o == nil {
		return nil, false
	}
	v, ok := o.values[key]
	return v, ok
}

func (o *object) set(key string, v any) {
	if o.values == nil {
		o.values = map[string]any{}
	}
	if _, ok := o.values[key]; !ok {
		o.keys = append(o.keys, key)
	}
	o.values[key] = v
}

func (o *object) names() []string {
	if o == nil {
		return nil
	}
	return o.keys
}

func (o *object) text(key string) string {
	s, _ := o.get(key).(string)
	return s
}

func (o *object) list(key string) []any {
	items, _ := o.get(key).([]any)
	return items
}

func (o *object) child(key string) *object {
	inner, _ := o.get(key).(*object)
	return inner
}

// MarshalJSON keeps the order of the keys.
func (o *object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o.keys))
	for i, key := range o.keys {
		members[i] = encode(key) + ":" + encode(o.values[key])
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// outline reads a schema as its author wrote it, to describe it rather than to enforce it.
type outline struct {
	root any
	// work bounds the walk, since references can multiply a small schema without limit.
	work int
}

const maxOutlineWork = 20_000

func readOutline(raw json.RawMessage) *outline {
	if _, err := Decode(raw); err != nil {
		return &outline{}
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return &outline{root: readOrdered(decoder)}
}

// readOrdered reads JSON that is known to be valid.
func readOrdered(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	switch token {
	case json.Delim('{'):
		o := &object{}
		for decoder.More() {
			key, _ := readOrdered(decoder).(string)
			o.set(key, readOrdered(decoder))
		}
		_, _ = decoder.Token()
		return o
	case json.Delim('['):
		items := []any{}
		for decoder.More() {
			items = append(items, readOrdered(decoder))
		}
		_, _ = decoder.Token()
		return items
	}
	return token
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
