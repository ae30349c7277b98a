package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillyard/internal/schema"
)

// value is one field of a document, given or not. Reading it as the wrong type reports an error and
// gives the zero value, so that one pass finds every mistake.
type value struct {
	r *reader
	// node is nil if the field is missing or null. near is then the closest thing that was written.
	node    *node
	near    *node
	pointer string
}

func (v value) given() bool { return v.node != nil }

func (v value) is(kind nodeKind) bool { return v.given() && v.node.kind == kind }

func (v value) label() string { return quote(strings.Join(schema.Tokens(v.pointer), ".")) }

func (v value) report(severity Severity, rule, reason, fix string) {
	v.r.add(Finding{Severity: severity, Rule: rule, File: v.near.file, Line: v.near.line, Path: v.pointer, Reason: reason, Fix: fix})
}

// refuse reports a wrong value. The problem follows the field's name in a sentence.
func (v value) refuse(problem, fix string) {
	v.report(Error, "invalid-value", v.label()+" "+problem+".", fix)
}

func (v value) conflictsWith(other value) {
	v.report(Error, "conflicting-fields", v.label()+" conflicts with "+other.label()+".", "Keep one of them.")
}

// require reports a field that is missing or blank, with an example of it.
func (v value) require(example string) value {
	if !v.given() || v.is(stringNode) && strings.TrimSpace(v.node.text) == "" {
		name := v.pointer[strings.LastIndex(v.pointer, "/")+1:]
		v.report(Error, "missing-field", v.label()+" is missing.", fmt.Sprintf("Add it, such as `%s: %s`.", name, example))
		v.node = nil
	}
	return v
}

func (v value) child(name string, n *node) value {
	c := value{r: v.r, near: v.near, pointer: schema.Child(v.pointer, name)}
	if n != nil {
		if c.near = n; n.kind != nullNode {
			c.node = n
		}
	}
	return c
}

func (v value) isMapping() bool {
	if v.given() && !v.is(mapNode) {
		v.refuse("must be a group of fields", "Write each as `name: value`, indented on the lines below it.")
	}
	return v.is(mapNode)
}

func (v value) field(name string) value {
	if !v.isMapping() {
		return v.child(name, nil)
	}
	asked, seen := v.r.asked[v.node]
	if !seen {
		v.r.mappings = append(v.r.mappings, v)
	}
	if !slices.Contains(asked, name) {
		v.r.asked[v.node] = append(asked, name)
	}
	return v.child(name, v.node.fields[name])
}

// items gives the members of a list. A lone value is a list of one.
func (v value) items(limit int) (items []value) {
	switch {
	case !v.given():
		return nil
	case !v.is(listNode):
		return []value{v}
	case len(v.node.items) > limit:
		v.refuse(fmt.Sprintf("has more than %d entries", limit), "Shorten the list.")
		return nil
	}
	for i, item := range v.node.items {
		if c := v.child(strconv.Itoa(i), item); c.given() {
			items = append(items, c)
		}
	}
	return items
}

func (v value) json() json.RawMessage {
	if !v.given() {
		return nil
	}
	return v.node.json()
}

// data gives the value as JSON that later readers will accept, and decoded.
func (v value) data() (raw json.RawMessage, decoded any) {
	if raw = v.json(); raw == nil {
		return nil, nil
	}
	decoded, err := schema.Decode(raw)
	if err != nil {
		v.refuse(err.Error(), "Make it smaller, or put the number in quotes.")
		return nil, nil
	}
	return raw, decoded
}
