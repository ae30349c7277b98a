package form

import (
	"net/url"
	"slices"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/schema"
)

// Read rebuilds a form from what a browser posted for it.
func Read(shape *schema.Shape, posted url.Values) (*Node, error) {
	r := reader{posted: posted}
	root := r.read(shape, true, rootName)
	if r.nodes > 2*maxNodes {
		return nil, fault.New(fault.TooLarge, "The form has more than %d fields. Send this input as JSON.", 2*maxNodes)
	}
	return root.asRoot(), nil
}

type reader struct {
	builder
	posted url.Values
}

func (r *reader) read(shape *schema.Shape, required bool, name string) *Node {
	n := &Node{Shape: shape, Required: required, Name: name}
	// Browsers send every line break as CR LF.
	n.Text = strings.ReplaceAll(r.posted.Get(name), "\r\n", "\n")
	n.Mode, n.Null = Mode(r.posted.Get(n.ModeName())), shape.Nullable && r.posted.Has(n.NullName())
	if r.nodes++; n.Mode == Closed && shape.Type == "object" || r.nodes > 2*maxNodes {
		return n
	}
	if n.Mode != Open || shape.Type == schema.Anything {
		n.Mode = JSON
		return n
	}
	for i, field := range shape.Fields {
		n.Children = append(n.Children, r.read(field.Shape, needed(field), childName(name, i)))
	}
	for i, form := range shape.Forms {
		n.Children = append(n.Children, r.read(form, required, childName(name, i)))
	}
	for i := 0; shape.Item != nil && r.posted.Has((&Node{Name: childName(name, i)}).ModeName()); i++ {
		n.Children = append(n.Children, r.read(shape.Item, true, childName(name, i)))
	}
	return n
}

// The edits that turn the whole input into JSON text, and back.
const (
	ToJSON = "json"
	ToForm = "form"
)

// Add is the edit that opens an object, or adds a row to an array.
func (n *Node) Add() string { return "add " + n.Name }

// Remove is the edit that takes away a row, or closes an object.
func (n *Node) Remove() string { return "remove " + n.Name }

// Edit applies one of the form's buttons to its root, and returns the new root.
func (n *Node) Edit(edit string) *Node {
	if edit == ToJSON || edit == ToForm {
		return n.switched(edit)
	}
	var b builder
	n.walk(func(*Node) { b.nodes++ })
	n.walk(func(at *Node) {
		row := slices.IndexFunc(at.Children, func(child *Node) bool { return edit == child.Remove() })
		switch {
		case edit == at.Add() && b.nodes >= maxNodes:
			at.Problem = "The form is full. Edit as JSON to add more."
		case edit == at.Add() && at.Mode == Closed:
			b.open(at)
			at.Null = false
			at.focus()
		case edit == at.Add() && at.Mode == Open && at.Type == "array":
			added := b.blank(at.Item, true)
			at.Children, at.Null = append(at.Children, added), false
			added.focus()
		case at.Type == "array" && row >= 0:
			at.Children, at.Focus = slices.Delete(at.Children, row, row+1), true
		case edit == at.Remove() && at.Type == "object":
			at.Mode, at.Children, at.Focus = Closed, nil, true
		}
	})
	return n.asRoot()
}

func (n *Node) focus() {
	for len(n.Children) > 0 {
		n = n.Children[0]
	}
	n.Focus = true
}

// switched lets a form be unfinished, but stays as it is while something typed would be lost.
func (n *Node) switched(to string) *Node {
	w := writer{unfinished: true}
	value := w.value(n)
	if w.failed {
		return n
	}
	if value == nil {
		value = []byte("{}")
	}
	if to == ToJSON {
		return asJSON(n.Shape, true, value).asRoot()
	}
	root := Fill(n.Shape, value)
	if root.Mode == JSON {
		root.Problem = "The form cannot show this input: it is too large, or has fields that the schema does not name. You can still run it."
	}
	return root
}
