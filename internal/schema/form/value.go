package form

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"skillyard/internal/schema"
)

// Value is the form's JSON. If it is not ok, the nodes at fault have a Problem.
func (n *Node) Value() (value json.RawMessage, ok bool) {
	var w writer
	value = w.value(n)
	return value, !w.failed
}

type writer struct {
	// unfinished leaves out a required value that is missing.
	unfinished bool
	failed     bool
}

func (w *writer) refuse(n *Node, problem string) json.RawMessage {
	n.Problem, w.failed = problem, true
	return nil
}

// value is nil for a node that was left empty.
func (w *writer) value(n *Node) json.RawMessage {
	typed := strings.TrimSpace(n.Text)
	switch {
	case n.Null:
		return []byte("null")
	case n.Mode == JSON && typed != "":
		if _, err := schema.Decode([]byte(typed)); err != nil {
			return w.refuse(n, sentence("This", err.Error()))
		}
		return []byte(typed)
	case n.Mode != Open:
	case n.Type == "object":
		return w.object(n)
	case n.Type == "array" && (n.Required || len(n.Children) > 0):
		return w.array(n)
	case n.Type == schema.OneForm && n.Chosen() >= 0:
		return w.value(n.Children[n.Chosen()])
	case n.Type == schema.OneValue && n.Chosen() >= 0:
		return []byte(n.Choices[n.Chosen()])
	case n.Type == "string" && n.Text != "":
		return quoted(n.Text)
	case (n.Type == "integer" || n.Type == "number") && typed != "":
		return w.number(n, typed)
	}
	if n.Required && !w.unfinished {
		return w.refuse(n, "This is required.")
	}
	return nil
}

func (w *writer) object(n *Node) json.RawMessage {
	var members []string
	for i, child := range n.Children {
		if value := w.value(child); value != nil {
			members = append(members, string(quoted(n.Fields[i].Name))+":"+string(value))
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}")
}

func (w *writer) array(n *Node) json.RawMessage {
	var items []string
	for _, child := range n.Children {
		if value := w.value(child); value != nil {
			items = append(items, string(value))
		}
	}
	return []byte("[" + strings.Join(items, ",") + "]")
}

var typedNumber = regexp.MustCompile(`^(?:\+|(-))?(\d*)(\.\d*)?([eE][+-]?\d+)?$`)

// number respells what was typed as JSON. It never computes, so every digit is kept.
func (w *writer) number(n *Node, typed string) json.RawMessage {
	parts := typedNumber.FindStringSubmatch(width.Narrow.String(typed))
	if parts == nil || parts[2] == "" && len(parts[3]) < 2 {
		return w.refuse(n, "This must be a number, with a point for decimals and no other marks, such as 1200 or 0.5.")
	}
	number := []byte(parts[1] + cmp.Or(strings.TrimLeft(parts[2], "0"), "0") + strings.TrimSuffix(parts[3], ".") + parts[4])
	if _, err := schema.Decode(number); err != nil {
		return w.refuse(n, sentence("This", err.Error()))
	}
	return number
}

func quoted(text string) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return bytes.TrimSpace(out.Bytes())
}
