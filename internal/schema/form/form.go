// Package form turns a JSON Schema and a value into a tree of controls, and what a browser posts
// for that tree back into JSON. A value that its control could not hold exactly is shown as JSON,
// so nothing is lost on the way.
package form

import (
	"strconv"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/schema"
)

// Mode says how a node holds its value.
type Mode string

// The modes.
const (
	// Open is the control that suits the node's shape.
	Open Mode = "open"
	// Closed is an object that has not been added.
	Closed Mode = "closed"
	// JSON is a box of JSON text.
	JSON Mode = "json"
)

const (
	rootName = "input"
	// Past openNodes, a blank object waits to be added. Past maxNodes, input is edited as JSON.
	openNodes = 300
	maxNodes  = 1500
)

// Node is one value in a form.
type Node struct {
	*schema.Shape
	// Name is its control's, and unique in the form.
	Name     string
	Label    string
	Required bool
	Mode     Mode
	// Text is what was typed, or the index of the chosen one of Choices or Forms.
	Text string
	Null bool
	// Children are an object's fields, an array's rows, or one node for each of a union's forms.
	Children []*Node
	Problem  string
	// Focus marks where the last edit took place.
	Focus bool
}

// ModeName names the hidden field that carries Mode.
func (n *Node) ModeName() string { return n.Name + "-as" }

// NullName names the checkbox that carries Null.
func (n *Node) NullName() string { return n.Name + "-null" }

// Chosen is the index of the chosen value or form, or -1.
func (n *Node) Chosen() int {
	i, err := strconv.Atoi(n.Text)
	if err != nil || i < 0 || i >= max(len(n.Choices), len(n.Forms)) {
		return -1
	}
	return i
}

func childName(name string, i int) string { return name + "-" + strconv.Itoa(i) }

// arrange names and labels the nodes below n by their places.
func (n *Node) arrange() {
	for i, child := range n.Children {
		child.Name, child.Label = childName(n.Name, i), n.Label
		switch n.Type {
		case "object":
			child.Label = n.Fields[i].Name
		case "array":
			child.Label = n.Label + " " + strconv.Itoa(i+1)
		}
		child.arrange()
	}
}

func (n *Node) asRoot() *Node {
	n.Name, n.Label = rootName, "Input"
	n.arrange()
	return n
}

func (n *Node) walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.walk(visit)
	}
}

// Blame puts each of a validator's complaints beside the nearest control that it is about.
func (n *Node) Blame(details []fault.Detail) {
	for _, detail := range details {
		at, rest := n.nearest(schema.Tokens(detail.Path))
		subject := "This"
		if len(rest) > 0 {
			subject = strings.Join(rest, ".")
		}
		at.Problem = strings.TrimSpace(at.Problem + " " + sentence(subject, detail.Message))
	}
}

// sentence completes a phrase such as "must be at least 1", or replaces the quoted path that opens a sentence.
func sentence(subject, message string) string {
	if path, err := strconv.QuotedPrefix(message); err == nil {
		return subject + message[len(path):]
	}
	if strings.HasSuffix(message, ".") {
		return message
	}
	return subject + " " + strings.TrimPrefix(message, "it ") + "."
}

func (n *Node) nearest(path []string) (*Node, []string) {
	if n.Mode != Open || n.Null {
		return n, path
	}
	if n.Type == schema.OneForm && n.Chosen() >= 0 {
		return n.Children[n.Chosen()].nearest(path)
	}
	for i, child := range n.Children {
		if len(path) > 0 && (n.Type == "object" && n.Fields[i].Name == path[0] || n.Type == "array" && strconv.Itoa(i) == path[0]) {
			return child.nearest(path[1:])
		}
	}
	return n, path
}
