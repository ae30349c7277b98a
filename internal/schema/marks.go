package schema

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

// SensitiveKeyword marks a subschema whose values are never stored.
const SensitiveKeyword = "x-sensitive"

// markSteps bounds the work on one value.
const markSteps = 2_000_000

// Marks finds the values that a schema marks as sensitive. A mark counts in every alternative,
// whether or not the value fits that one.
type Marks struct{ root *markNode }

type markNode struct {
	marked bool
	// same apply to the value itself.
	same       []*markNode
	properties map[string]*markNode
	patterns   map[*regexp.Regexp]*markNode
	// others apply to the remaining properties, and items to each item after the prefix.
	others, prefix, items []*markNode
}

// MarksOf returns nil for a schema that marks nothing.
func MarksOf(raw json.RawMessage) *Marks {
	if !slices.ContainsFunc([]string{SensitiveKeyword, "writeOnly", "password"}, func(word string) bool { return bytes.Contains(raw, []byte(word)) }) {
		return nil
	}
	doc, _ := Decode(raw)
	r := markReader{doc: doc, nodes: map[string]*markNode{}, named: map[string][]string{}, resources: []string{""}}
	r.index(doc, "")
	if root := r.node(""); r.found {
		return &Marks{root}
	}
	return nil
}

type markReader struct {
	doc   any
	nodes map[string]*markNode
	// named has the pointers of each anchor and of each $id's last segment, and resources those of every $id.
	named     map[string][]string
	resources []string
	found     bool
}

func (r *markReader) index(v any, pointer string) {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			r.index(item, pointer+"/"+encode(i))
		}
	case map[string]any:
		for key, value := range v {
			name, _ := value.(string)
			switch {
			case name == "":
				r.index(value, Child(pointer, key))
			case key == "$anchor" || key == "$dynamicAnchor":
				r.named["#"+name] = append(r.named["#"+name], pointer)
			case key == "$id":
				name = path.Base(strings.TrimSuffix(name, "#"))
				r.named[name], r.resources = append(r.named[name], pointer), append(r.resources, pointer)
			}
		}
	}
}

// targets gives every subschema that a reference could mean, since hiding too much does no harm.
func (r *markReader) targets(ref string) (pointers []string) {
	base, within, _ := strings.Cut(ref, "#")
	if within != "" && within[0] != '/' {
		return r.named["#"+within]
	}
	resources := r.resources
	if base != "" {
		resources = r.named[path.Base(base)]
	}
	for _, resource := range resources {
		pointers = append(pointers, resource+plainPointer(within))
	}
	return pointers
}

func (r *markReader) node(pointer string) *markNode {
	if n, known := r.nodes[pointer]; known {
		return n
	}
	s, _ := lookup(r.doc, pointer).(map[string]any)
	n := &markNode{marked: s[SensitiveKeyword] == true || s["writeOnly"] == true || s["format"] == "password"}
	r.nodes[pointer], r.found = n, r.found || n.marked
	for keyword, value := range s {
		here := Child(pointer, keyword)
		named, _ := value.(map[string]any)
		_, listed := value.([]any)
		switch keyword {
		case "$ref", "$dynamicRef", "$recursiveRef":
			ref, _ := value.(string)
			for _, target := range r.targets(ref) {
				n.same = append(n.same, r.node(target))
			}
		case "allOf", "anyOf", "oneOf", "if", "then", "else":
			n.same = append(n.same, r.each(here, value)...)
		case "dependentSchemas", "dependencies":
			for name := range named {
				n.same = append(n.same, r.node(Child(here, name)))
			}
		case "properties":
			n.properties = map[string]*markNode{}
			for name := range named {
				n.properties[name] = r.node(Child(here, name))
			}
		case "patternProperties":
			n.patterns = map[*regexp.Regexp]*markNode{}
			for written := range named {
				if pattern, err := regexp.Compile(translate(written)); err == nil {
					n.patterns[pattern] = r.node(Child(here, written))
				} else {
					n.others = append(n.others, r.node(Child(here, written)))
				}
			}
		case "additionalProperties", "unevaluatedProperties":
			n.others = append(n.others, r.node(here))
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains":
			if listed {
				n.prefix = r.each(here, value)
			} else {
				n.items = append(n.items, r.node(here))
			}
		}
	}
	return n
}

// each reads one subschema or a list of them.
func (r *markReader) each(pointer string, value any) (nodes []*markNode) {
	list, listed := value.([]any)
	if !listed {
		return []*markNode{r.node(pointer)}
	}
	for i := range list {
		nodes = append(nodes, r.node(pointer+"/"+encode(i)))
	}
	return nodes
}
