package form

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/schema"
)

// posted is what a browser sends for a form.
func posted(root *Node) url.Values {
	values := url.Values{}
	root.walk(func(n *Node) {
		values.Set(n.ModeName(), string(n.Mode))
		values.Set(n.Name, strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n", "\x00", "\uFFFD").Replace(n.Text))
		if n.Null {
			values.Set(n.NullName(), "on")
		}
	})
	return values
}

// sent types into controls, given as names and texts in turn, and reads the form back.
func sent(t require.TestingT, root *Node, typed ...string) *Node {
	values := posted(root)
	for i := 0; i < len(typed); i += 2 {
		require.Contains(t, values, strings.TrimSuffix(typed[i], "-null"))
		values.Set(typed[i], typed[i+1])
	}
	read, err := Read(root.Shape, values)
	require.NoError(t, err)
	return read
}

func jsonOf(t require.TestingT, root *Node) string {
	value, ok := root.Value()
	require.True(t, ok)
	return string(value)
}

func formFor(raw, value string) *Node { return Fill(schema.ShapeOf([]byte(raw)), []byte(value)) }

func TestTypedValuesKeepTheirTypes(t *testing.T) {
	root := formFor(`{"properties": {"text": {"type": "string"}, "n": {"type": "number"}, "flag": {"type": "boolean", "default": true},
		"maybe": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "level": {"enum": [1, "1"]}}}`, `{}`)
	require.Equal(t, `{}`, jsonOf(t, sent(t, root)))
	require.Equal(t, `{"text":"007\n","flag":false,"maybe":null,"level":"1"}`,
		jsonOf(t, sent(t, root, "input-0", "007\r\n", "input-2", "1", "input-3-null", "on", "input-4", "1")))
	for typed, want := range map[string]string{
		"12345678901234567890123": "12345678901234567890123", "0.10000000000000000001": "0.10000000000000000001",
		" +007 ": "7", "-.5": "-0.5", "5.": "5", "１２．５": "12.5", "1E3": "1E3", "0": "0",
	} {
		require.Equal(t, `{"n":`+want+`}`, jsonOf(t, sent(t, root, "input-1", typed)))
	}
	for _, typed := range []string{"1,200", "1 200", "ten", ".", "-", "NaN", "1e999"} {
		refused := sent(t, root, "input-1", typed)
		_, ok := refused.Value()
		require.False(t, ok, typed)
		require.Contains(t, refused.Children[1].Problem, "number")
		require.Equal(t, typed, refused.Edit(ToJSON).Children[1].Text, "switching views would lose it")
	}
}

const tree = `{"required": ["name"], "properties": {"name": {"type": "string"}, "children": {"items": {"$ref": "#"}}, "twin": {"$ref": "#"}}}`

func TestRowsAndObjectsAreAddedAndRemoved(t *testing.T) {
	root := formFor(tree, `{"name": "a", "children": [{"name": "b"}, {"name": "c"}]}`)
	root = sent(t, root).Edit("add input-1")
	root = sent(t, root, "input-1-2-0", "d").Edit("remove input-1-0")
	root = sent(t, root).Edit("add input-2")
	unfinished := sent(t, root)
	_, ok := unfinished.Value()
	require.False(t, ok)
	require.Equal(t, "This is required.", unfinished.Children[2].Children[0].Problem)

	root = sent(t, root, "input-2-0", "e")
	root = sent(t, root.Edit(ToJSON)).Edit(ToForm)
	require.Equal(t, `{"name":"a","children":[{"name":"c"},{"name":"d"}],"twin":{"name":"e"}}`, jsonOf(t, sent(t, root)))
	require.NotContains(t, jsonOf(t, sent(t, root).Edit("remove input-2")), "twin")
}

func TestComplaintsGoBesideTheirFields(t *testing.T) {
	root := formFor(`{"properties": {"a/b": {"items": {"oneOf": [
		{"properties": {"kind": {"const": "x"}, "n": {"type": "integer"}}}, {"properties": {"kind": {"const": "y"}, "n": {"type": "integer"}}}]}}, "free": {}}}`,
		`{"a/b": [{"kind": "y", "n": 1}], "free": {"k": 1}}`)
	root.Blame([]fault.Detail{{Path: "/a~1b/0/n", Message: `"a/b.0.n" must be at least 2.`}, {Path: "/free/k", Message: "is not allowed"}})
	require.Equal(t, "This must be at least 2.", root.Children[0].Children[0].Children[1].Children[1].Problem)
	require.Equal(t, "k is not allowed.", root.Children[1].Problem)
}

func TestAFormHasAnEnd(t *testing.T) {
	endless := `{"required": ["a", "b"], "properties": {"a": {"$ref": "#"}, "b": {"anyOf": [{"$ref": "#"}, {"type": "string"}]}}}`
	require.Less(t, len(posted(formFor(endless, `{}`))), 4*maxNodes)

	long := formFor(`{"properties": {"n": {"items": {"type": "integer"}}}}`, `{"n": [`+strings.Repeat("1,", maxNodes)+`1]}`)
	require.Equal(t, JSON, long.Mode)
	require.Contains(t, sent(t, long).Edit(ToForm).Problem, "cannot show")
}
