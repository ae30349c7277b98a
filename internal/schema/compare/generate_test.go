package compare_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
)

type object = map[string]any

var (
	names   = []any{"a", "b", "c"}
	types   = []any{"null", "boolean", "integer", "number", "string", "array", "object"}
	numbers = []any{-1, 0, 0.5, 1, 1.5, 2, 3, 4}
	scalars = append([]any{nil, true, false, "", "a", "ab", "bab", "é"}, numbers...)
)

// generator makes schemas and values from a few names and numbers, so that they often meet.
type generator struct {
	*rand.Rand
	// made lists every subschema, for edit to choose from.
	made []object
}

func (g *generator) pick(from ...any) any { return from[g.IntN(len(from))] }

func (g *generator) some(from []any) (picked []any) {
	for _, i := range g.Perm(len(from))[:1+g.IntN(3)] {
		picked = append(picked, from[i])
	}
	return picked
}

// schema makes a subschema. Only one inside a property or item may refer back, as a loop is not valid.
func (g *generator) schema(depth int, inside bool) any {
	if g.IntN(12) == 0 {
		return g.IntN(3) > 0
	}
	s := object{}
	g.made = append(g.made, s)
	for range 1 + g.IntN(3) {
		g.addKeyword(s, depth, inside)
	}
	return s
}

func (g *generator) addKeyword(s object, depth int, inside bool) {
	set := func(value any, keywords ...any) { s[g.pick(keywords...).(string)] = value }
	choices := 10
	if depth > 0 {
		choices = 22
	}
	switch g.IntN(choices) {
	case 0, 1:
		set(g.pick(g.pick(types...), g.some(types)), "type")
	case 2:
		set(g.some(append([]any{object{"a": 1}, []any{1}}, scalars...)), "enum")
	case 3:
		set(g.pick(numbers...), "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
	case 4:
		set(g.IntN(3), "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
	case 5:
		maps.Copy(s, g.pick(object{"multipleOf": g.pick(0.5, 1, 2)}, object{"pattern": g.pick("^a", "b$")}, object{"uniqueItems": true}).(object))
	case 6:
		set(g.some(names)[:1], "required")
	case 7:
		set(g.pick(scalars...), "const", "default")
	case 8:
		set(g.pick("one", "two"), "description")
	case 9:
		if inside {
			set(g.pick("#", "#/$defs/shared"), "$ref")
		}
	case 10, 11, 12, 13:
		properties, _ := s["properties"].(object)
		if properties == nil {
			properties = object{}
		}
		properties[g.pick(names...).(string)] = g.schema(depth-1, true)
		s["properties"] = properties
	case 14:
		set(g.pick(false, g.schema(depth-1, true)), "additionalProperties", "additionalProperties", "unevaluatedProperties")
	case 15:
		set(g.schema(depth-1, true), "items", "items", "items", "contains", "unevaluatedItems")
	case 16, 17, 18, 19:
		keyword := g.pick("anyOf", "anyOf", "oneOf", "allOf").(string)
		branches, _ := s[keyword].([]any)
		s[keyword] = append(branches, g.schema(depth-1, inside), g.schema(depth-1, inside))
	case 20:
		set(g.schema(depth-1, inside), "not", "if", "then", "else")
	case 21:
		sub := g.schema(depth-1, true)
		maps.Copy(s, g.pick(object{"prefixItems": []any{sub}}, object{"patternProperties": object{"^[ad]": sub}},
			object{"dependentRequired": object{"a": []any{"b"}}}).(object))
	}
}

// pair makes a schema, and a copy of it after an edit or two.
func (g *generator) pair() (before, after json.RawMessage) {
	root := object{"$defs": object{"shared": g.schema(1, false)}}
	for range 3 {
		g.addKeyword(root, 2, false)
	}
	g.made = append(g.made, root, root)
	before, _ = json.Marshal(root)
	for range 1 + g.IntN(2) {
		g.edit(g.made[g.IntN(len(g.made))])
	}
	after, _ = json.Marshal(root)
	return before, after
}

func (g *generator) edit(s object) {
	keywords := slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(keyword string) bool { return keyword == "$defs" })
	if len(keywords) == 0 || g.IntN(2) == 0 {
		g.addKeyword(s, 1, false)
		return
	}
	keyword := keywords[g.IntN(len(keywords))]
	value := s[keyword]
	delete(s, keyword)
	if g.IntN(3) == 0 {
		branches, _ := s["allOf"].([]any)
		s["allOf"] = append(branches, object{keyword: value})
	}
}

func (g *generator) value(depth int) any {
	switch kind := g.IntN(4); {
	case depth == 0 || kind == 0:
		return g.pick(scalars...)
	case kind == 1:
		items := []any{}
		for range g.IntN(4) {
			items = append(items, g.value(g.IntN(depth)))
		}
		return items
	}
	fields := object{}
	for range g.IntN(4) {
		fields[g.pick("a", "b", "c", "a", "b", "c", "d").(string)] = g.value(g.IntN(depth))
	}
	return fields
}
