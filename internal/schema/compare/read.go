package compare

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"skillyard/internal/schema"
)

var draftName = regexp.MustCompile(`draft-0[467]|2019-09`)

// document is a whole schema.
type document struct {
	value any
	root  *node
	// draft is empty for 2020-12.
	draft string
	nodes map[string]*node
	// indirect is set if a reference may lead somewhere other than where its JSON pointer does.
	indirect bool
}

func read(raw json.RawMessage) (*document, error) {
	if len(raw) == 0 {
		raw = json.RawMessage(`{"type":"object"}`)
	}
	value, err := schema.Decode(raw)
	if err != nil {
		return nil, err
	}
	d := &document{value: value, nodes: map[string]*node{}}
	root, _ := value.(map[string]any)
	address, _ := root["$schema"].(string)
	d.draft = draftName.FindString(address)
	d.root = d.node(value, "")
	return d, nil
}

// beforeSiblings reports whether the draft ignores what stands beside "$ref".
func (d *document) beforeSiblings() bool { return strings.HasPrefix(d.draft, "draft-") }

func (d *document) node(value any, pointer string) *node {
	if n, ok := d.nodes[pointer]; ok {
		return n
	}
	written, _ := value.(map[string]any)
	n := &node{id: len(d.nodes), doc: d, pointer: pointer, written: written, kinds: allKinds, rules: map[string]any{}}
	d.nodes[pointer] = n
	if value == false {
		n.kinds = 0
	}
	if ref, ok := written["$ref"].(string); ok {
		if target := d.follow(ref, pointer); target != nil {
			n.rules["$ref"] = target
		}
		if d.beforeSiblings() {
			return n
		}
	}
	for _, keyword := range sortedKeys(written) {
		d.readKeyword(n, keyword, written[keyword])
	}
	n.simplify()
	return n
}

func (d *document) readKeyword(n *node, keyword string, value any) {
	at := schema.Child(n.pointer, keyword)
	switch keyword {
	case "$dynamicRef", "$recursiveRef":
		d.indirect = true
	case "type":
		n.kinds = kindsNamed(value)
	case "const":
		if d.draft != "draft-04" {
			n.limitTo([]any{value})
		}
	case "enum":
		values, _ := value.([]any)
		n.limitTo(values)
	case "required":
		names, _ := value.([]any)
		n.required = map[string]bool{}
		for _, name := range names {
			if name, ok := name.(string); ok {
				n.required[name] = true
			}
		}
	case "properties", "patternProperties", "dependentSchemas", "dependencies", "dependentRequired":
		named, _ := value.(map[string]any)
		subs := map[string]*node{}
		for _, name := range sortedKeys(named) {
			sub := named[name]
			if names, ok := sub.([]any); ok {
				sub = map[string]any{"required": names}
			}
			subs[name] = d.node(sub, schema.Child(at, name))
		}
		n.rules[keyword] = subs
	case "allOf", "anyOf", "oneOf", "prefixItems", "items", "additionalItems", "additionalProperties", "not", "if", "then",
		"else", "contains", "propertyNames", "unevaluatedProperties", "unevaluatedItems":
		list, ok := value.([]any)
		if !ok {
			n.rules[keyword] = d.node(value, at)
			return
		}
		subs := nodes{}
		for i, sub := range list {
			subs = append(subs, d.node(sub, schema.Child(at, strconv.Itoa(i))))
		}
		n.rules[keyword] = subs
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
		"minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		if number, ok := value.(json.Number); ok {
			n.rules[keyword] = newNumber(number)
		}
	case "pattern", "format", "contentEncoding", "contentMediaType":
		if s, ok := value.(string); ok {
			n.rules[keyword] = s
		}
	case "uniqueItems":
		if value == true {
			n.rules[keyword] = true
		}
	}
}

// follow resolves a reference made at a pointer.
func (d *document) follow(ref, from string) *node {
	pointer, err := url.PathUnescape(strings.TrimPrefix(ref, "#"))
	if err == nil && (ref == "#" || strings.HasPrefix(ref, "#/")) {
		_, fromRoot := d.lookup(from)
		if target, ok := d.lookup(pointer); ok && fromRoot {
			return d.node(target, pointer)
		}
	}
	d.indirect = true
	return nil
}

// lookup finds the value at a pointer, unless an "$id" on the way gives references another base.
func (d *document) lookup(pointer string) (any, bool) {
	idKeyword := "$id"
	if d.draft == "draft-04" {
		idKeyword = "id"
	}
	value := d.value
	for _, token := range schema.Tokens(pointer) {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[token]
		case []any:
			i, err := strconv.Atoi(token)
			if err != nil || i < 0 || i >= len(parent) {
				return nil, false
			}
			value = parent[i]
		default:
			return nil, false
		}
		object, _ := value.(map[string]any)
		if id, _ := object[idKeyword].(string); id != "" && id[0] != '#' {
			return nil, false
		}
	}
	return value, value != nil
}
