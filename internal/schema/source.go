package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const maxSubschemas = 5000

// source is an author's schema, rewritten into what the library can compile.
type source struct {
	doc     any
	encoded []byte
	// refs maps the pointer of each "$ref" to its target, to place an error.
	refs map[string]string
	// anchors point at the subschemas that only a "$dynamicRef" may lead to.
	anchors    []string
	subschemas int
	draft4     bool
}

func prepare(raw json.RawMessage) (*source, error) {
	if len(raw) > maxSchemaBytes {
		return nil, &Error{Reason: "The schema is larger than 1 MiB.", Fix: `Share repeated parts through "$defs".`}
	}
	doc, err := Decode(raw)
	if err != nil {
		return nil, &Error{Reason: "The schema " + err.Error() + ".", Fix: "Correct its JSON."}
	}
	src := &source{doc: doc, refs: map[string]string{}}
	if root, ok := doc.(map[string]any); ok {
		draft, _ := root["$schema"].(string)
		src.draft4 = strings.Contains(draft, "draft-04")
		// A schema that took a draft's own address could not be told from that draft.
		for _, key := range []string{"$id", "id"} {
			if id, _ := root[key].(string); isBuiltIn(id) {
				delete(root, key)
			}
		}
	}
	src.rewrite(doc, "")
	if src.subschemas > maxSubschemas {
		return nil, &Error{
			Reason: fmt.Sprintf("The schema has more than %d parts.", maxSubschemas),
			Fix:    `Share repeated parts through "$defs".`,
		}
	}
	if src.encoded, err = json.Marshal(doc); err != nil {
		return nil, &Error{Reason: "The schema cannot be written as JSON.", Fix: "Correct its JSON."}
	}
	return src, nil
}

func isBuiltIn(location string) bool { return strings.Contains(location, "://json-schema.org/") }

// rewrite also descends into unknown keywords, since a "$ref" may point into them.
func (src *source) rewrite(v any, pointer string) {
	switch v := v.(type) {
	case bool:
		src.subschemas++
	case []any:
		for i, item := range v {
			src.rewrite(item, Child(pointer, strconv.Itoa(i)))
		}
	case map[string]any:
		src.subschemas++
		src.rewriteKeywords(v, pointer)
		for keyword, value := range v {
			switch keyword {
			case "const", "enum", "default", "examples", "dependentRequired":
			case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
				named, _ := value.(map[string]any)
				for name, sub := range named {
					src.rewrite(sub, Child(Child(pointer, keyword), name))
				}
			default:
				if _, flag := value.(bool); !flag {
					src.rewrite(value, Child(pointer, keyword))
				}
			}
		}
	}
}

func (src *source) rewriteKeywords(s map[string]any, pointer string) {
	if ref, ok := s["$ref"].(string); ok {
		src.refs[Child(pointer, "$ref")] = ref
	}
	if _, ok := s["$dynamicAnchor"].(string); ok {
		src.anchors = append(src.anchors, pointer)
	}
	for _, hint := range []string{"format", "contentEncoding", "contentMediaType"} {
		if _, ok := s[hint].(string); ok {
			delete(s, hint)
		}
	}
	if _, ok := s["regexProperties"]; ok { // the library's private keyword
		s["regexProperties"] = false
	}
	if p, ok := s["pattern"].(string); ok {
		s["pattern"] = disguise(p)
	}
	if patterns, ok := s["patternProperties"].(map[string]any); ok {
		for _, p := range slices.Collect(maps.Keys(patterns)) {
			sub := patterns[p]
			delete(patterns, p)
			patterns[disguise(p)] = sub
		}
	}
	// The library holds counts in an int, which "no limit" written as 1e20 would overflow.
	for _, count := range []string{"Length", "Items", "Properties", "Contains"} {
		for _, keyword := range []string{"min" + count, "max" + count} {
			if n, ok := s[keyword].(json.Number); ok {
				if f, _ := n.Float64(); f > 1<<30 {
					s[keyword] = json.Number(strconv.Itoa(1 << 30))
				}
			}
		}
	}
	if !src.draft4 {
		upgradeExclusive(s, "minimum", "exclusiveMinimum")
		upgradeExclusive(s, "maximum", "exclusiveMaximum")
	}
}

// upgradeExclusive turns draft 4's flag, which generators still write, into today's bound.
func upgradeExclusive(s map[string]any, bound, exclusive string) {
	flag, ok := s[exclusive].(bool)
	if !ok {
		return
	}
	delete(s, exclusive)
	if limit, ok := s[bound]; ok && flag {
		s[exclusive] = limit
		delete(s, bound)
	}
}
