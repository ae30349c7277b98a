package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/schema"
)

func TestComponentsAcceptWhatTheSchemaDid(t *testing.T) {
	for _, c := range []struct{ schema, good, bad string }{
		{`{"properties": {"next": {"$ref": "#"}, "n": {"type": "integer"}}}`, `{"next": {"n": 1}}`, `{"next": {"next": {"n": "x"}}}`},
		{`{"$defs": {"树": {"items": {"$ref": "#/$defs/%E6%A0%91"}, "type": "array"}, "林": {"type": "null"}}, "properties": {"$ref": {"$ref": "#/$defs/树"}}}`, `{"$ref": [[]]}`, `{"$ref": [null]}`},
		{`{"$id": "https://example.com/a", "$defs": {"n": {"$anchor": "n", "type": "integer"}, "b": {"$id": "b", "$defs": {"n": {"type": "string"}}, "$ref": "#/$defs/n"}}, "properties": {"a": {"$ref": "#n"}, "b": {"$ref": "b"}}}`, `{"a": 1, "b": "x"}`, `{"b": 1}`},
		{`{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a b": {"items": [{"type": "string"}], "additionalItems": false}, "c": {"$ref": "#/properties/a%20b/items/0"}}}`, `{"a b": ["x"], "c": "y"}`, `{"c": 1}`},
		{`{"$schema": "http://json-schema.org/draft-07/schema#", "dependencies": {"a": ["b"]}}`, `{"a": 1, "b": 2}`, `{"a": 1}`},
		{`{"properties": {"a": {"const": {"$ref": "#"}}, "n": {"minimum": 0, "exclusiveMinimum": true}}}`, `{"a": {"$ref": "#"}}`, `{"n": 0}`},
	} {
		document, err := json.Marshal(map[string]any{
			"$ref": "#/components/schemas/Input", "components": map[string]any{"schemas": schema.Components([]byte(c.schema), "Input")},
		})
		require.NoError(t, err)
		for _, raw := range []string{c.schema, string(document)} {
			compiled, err := schema.Compile([]byte(raw))
			require.NoError(t, err, raw)
			for value, valid := range map[string]bool{c.good: true, c.bad: false} {
				decoded, err := schema.Decode([]byte(value))
				require.NoError(t, err)
				require.Equal(t, valid, compiled.Validate(decoded) == nil, "%s against %s", value, raw)
			}
		}
	}
}
