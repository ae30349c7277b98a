package manifest

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"skillyard/internal/schema"
)

type nodeKind int

const (
	nullNode nodeKind = iota
	boolNode
	numberNode
	stringNode
	listNode
	mapNode
)

// node is a value from YAML or JSON that knows where it was written.
type node struct {
	kind nodeKind
	// text is a scalar as the author wrote it, and literal is a number or boolean as JSON spells it.
	text    string
	literal string
	keys    []string
	fields  map[string]*node
	items   []*node

	file string
	line int
}

func (n *node) set(key string, child *node) {
	if n.fields == nil {
		n.fields = map[string]*node{}
	}
	n.keys, n.fields[key] = append(n.keys, key), child
}

// has reports whether a mapping has any of these keys.
func (n *node) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return n.fields[key] != nil })
}

// closest follows a JSON pointer as far as it leads.
func (n *node) closest(pointer string) *node {
	for _, token := range schema.Tokens(pointer) {
		next := n.fields[token]
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(n.items) {
			next = n.items[i]
		}
		if next == nil {
			break
		}
		n = next
	}
	return n
}

// json writes the value with its keys in the author's order and its numbers digit for digit.
func (n *node) json() json.RawMessage {
	var out bytes.Buffer
	n.write(&out)
	return out.Bytes()
}

func (n *node) write(out *bytes.Buffer) {
	switch n.kind {
	case nullNode:
		out.WriteString("null")
	case boolNode, numberNode:
		out.WriteString(n.literal)
	case stringNode:
		writeString(out, n.text)
	case listNode:
		out.WriteByte('[')
		for i, item := range n.items {
			if i > 0 {
				out.WriteByte(',')
			}
			item.write(out)
		}
		out.WriteByte(']')
	case mapNode:
		out.WriteByte('{')
		for i, key := range n.keys {
			if i > 0 {
				out.WriteByte(',')
			}
			writeString(out, key)
			out.WriteByte(':')
			n.fields[key].write(out)
		}
		out.WriteByte('}')
	}
}

func writeString(out *bytes.Buffer, s string) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	out.Truncate(out.Len() - len("\n"))
}
