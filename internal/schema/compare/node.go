package compare

import (
	"maps"
	"slices"
	"strconv"
)

// node is one subschema, reduced to what decides which values it accepts.
type node struct {
	id      int
	doc     *document
	pointer string
	written map[string]any

	kinds kinds
	// values is nil unless "enum" or "const" lists them. Its keys come from canonical.
	values   map[string]any
	required map[string]bool
	// rules holds the other keywords, each a *node, nodes, map[string]*node, number, string or true.
	rules map[string]any
}

type nodes []*node

// sameValueKeywords hold subschemas that apply to the very value that their parent does.
var sameValueKeywords = []string{
	"$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies", "dependentRequired",
}

func (n *node) limitTo(values []any) {
	kept := map[string]any{}
	for _, value := range values {
		key := canonical(value)
		if _, listed := n.values[key]; listed || n.values == nil {
			kept[key] = value
		}
	}
	n.values = kept
}

// simplify respells keywords that have a plainer equivalent.
func (n *node) simplify() {
	rename := func(from, to string) {
		if n.has(from) {
			n.rules[to] = n.rules[from]
			delete(n.rules, from)
		}
	}
	if n.written["exclusiveMinimum"] == true {
		rename("minimum", "exclusiveMinimum")
	}
	if n.written["exclusiveMaximum"] == true {
		rename("maximum", "exclusiveMaximum")
	}
	if !n.doc.beforeSiblings() && !n.has("additionalProperties") && !n.has(sameValueKeywords...) {
		rename("unevaluatedProperties", "additionalProperties")
	}
}

func (n *node) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return n.rules[keyword] != nil })
}

// sub is the single subschema under a keyword, or nil.
func (n *node) sub(keyword string) *node {
	sub, _ := n.rules[keyword].(*node)
	return sub
}

// subs lists the subschemas under the keywords, however each holds them.
func (n *node) subs(keywords ...string) (subs nodes) {
	for _, keyword := range keywords {
		switch rule := n.rules[keyword].(type) {
		case *node:
			subs = append(subs, rule)
		case nodes:
			subs = append(subs, rule...)
		case map[string]*node:
			for _, name := range sortedKeys(rule) {
				subs = append(subs, rule[name])
			}
		}
	}
	return subs
}

func (n *node) properties() map[string]*node {
	properties, _ := n.rules["properties"].(map[string]*node)
	return properties
}

// everyItem is the schema that all items must fit, or nil.
func (n *node) everyItem() *node {
	if n.has("prefixItems") {
		return nil
	}
	return n.sub("items")
}

// everyOther is the schema that all properties outside "properties" must fit, or nil.
func (n *node) everyOther() *node {
	if n.has("patternProperties") {
		return nil
	}
	return n.sub("additionalProperties")
}

func (n *node) unlimited() bool {
	return n.kinds == allKinds && n.values == nil && len(n.required) == 0 && len(n.rules) == 0
}

// with adds all that the nodes lead to through the keywords, each once.
func (ns nodes) with(b *budget, keywords ...string) (all nodes) {
	seen := map[*node]bool{}
	for queue := slices.Clone(ns); len(queue) > 0; queue = queue[1:] {
		b.spend(1)
		if n := queue[0]; !seen[n] {
			seen[n], all, queue = true, append(all, n), append(queue, n.subs(keywords...)...)
		}
	}
	return all
}

// collect gathers what pick finds in each node.
func (ns nodes) collect(pick func(*node) *node) (found nodes) {
	for _, n := range ns {
		if sub := pick(n); sub != nil {
			found = append(found, sub)
		}
	}
	return found
}

func (ns nodes) subs(keywords ...string) (subs nodes) {
	for _, n := range ns {
		subs = append(subs, n.subs(keywords...)...)
	}
	return subs
}

// byName gathers the nodes' properties.
func (ns nodes) byName(b *budget) map[string]nodes {
	named := map[string]nodes{}
	for _, n := range ns {
		b.spend(1 + len(n.properties()))
		for name, property := range n.properties() {
			named[name] = append(named[name], property)
		}
	}
	return named
}

func (ns nodes) require(name string) bool {
	return slices.ContainsFunc(ns, func(n *node) bool { return n.required[name] })
}

// key identifies a list of nodes of one document.
func (ns nodes) key() string {
	var key []byte
	for _, n := range ns {
		key = append(strconv.AppendInt(key, int64(n.id), 36), ' ')
	}
	return string(key)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
