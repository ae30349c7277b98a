package form

import (
	"encoding/json"
	"flag"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"skillyard/internal/schema"
)

type object = map[string]any

var scalars = map[string][]any{
	"string":  {"a", "", " ", "007", "null", "it's \"$x\"", "\n中文\n", "a\r\nb", "\x00"},
	"integer": {0, -1, json.Number("123456789012345678901234567890")},
	"number":  {json.Number("0.10"), json.Number("-1e-7"), json.Number("3.14159265358979323846264")},
	"boolean": {true, false},
	"null":    {nil},
}

// example draws a schema, and a value that it accepts.
func example(t *rapid.T, depth int, defs object) (object, any) {
	kinds := []string{"string", "integer", "number", "boolean", "null", "enum", "any", "object", "array", "union", "ref"}
	if depth == 0 {
		kinds = kinds[:7]
	}
	switch kind := rapid.SampledFrom(kinds).Draw(t, "kind"); kind {
	case "enum":
		values := []any{"1", 1, "", nil, object{"a": 1}}
		return object{"enum": values}, rapid.SampledFrom(values).Draw(t, "choice")
	case "any":
		return object{}, rapid.SampledFrom([]any{nil, "", object{"k": []any{}}}).Draw(t, "anything")
	case "object":
		return exampleObject(t, depth, defs)
	case "array":
		item, value := example(t, depth-1, defs)
		return object{"type": "array", "items": item}, []any{value, value}[:rapid.IntRange(0, 2).Draw(t, "rows")]
	case "union":
		first, one := example(t, depth-1, defs)
		second, other := example(t, depth-1, defs)
		return object{"anyOf": []any{first, second}}, rapid.SampledFrom([]any{one, other}).Draw(t, "form")
	case "ref":
		target, value := example(t, depth-1, defs)
		name := string(rune('一' + len(defs)))
		defs[name] = target
		return object{"$ref": "#/$defs/" + name}, value
	default:
		return object{"type": kind}, rapid.SampledFrom(scalars[kind]).Draw(t, kind)
	}
}

func exampleObject(t *rapid.T, depth int, defs object) (object, any) {
	properties, value, required := object{}, object{}, []string{}
	for _, name := range []string{"a", "", "a/b.c", "名"}[:rapid.IntRange(1, 4).Draw(t, "fields")] {
		properties[name], value[name] = example(t, depth-1, defs)
		switch rapid.IntRange(0, 2).Draw(t, "presence") {
		case 0:
			required = append(required, name)
		case 1:
			delete(value, name)
		}
	}
	if rapid.IntRange(0, 9).Draw(t, "unnamed") == 9 {
		value["unnamed"] = true
	}
	return object{"type": "object", "properties": properties, "required": required}, value
}

func TestAValueSurvivesItsForm(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.checks", "2000"))
	rapid.Check(t, func(t *rapid.T) {
		defs := object{}
		root, value := exampleObject(t, 4, defs)
		root["$defs"] = defs
		rawSchema, err := json.Marshal(root)
		require.NoError(t, err)
		rawValue, err := json.Marshal(value)
		require.NoError(t, err)
		want, err := schema.Decode(rawValue)
		require.NoError(t, err)

		filled := Fill(schema.ShapeOf(rawSchema), rawValue)
		for _, form := range []*Node{filled, sent(t, sent(t, filled).Edit(ToJSON)).Edit(ToForm)} {
			got, err := schema.Decode([]byte(jsonOf(t, sent(t, form))))
			require.NoError(t, err)
			require.Equal(t, want, got, "%s", rawSchema)
		}
	})
}
