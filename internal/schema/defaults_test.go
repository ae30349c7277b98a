package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
)

func TestFillDefaults(t *testing.T) {
	const inner = `{"type": "object", "properties": {"n": {"default": 1}}}`
	for _, tc := range []struct{ schema, given, want string }{
		{inner, `{}`, `{"n":1}`},
		{inner, `{"n":null}`, `{"n":null}`},
		{`{"properties": {"n": {"default": 9007199254740993}, "m": {"default": null}}}`, `{}`, `{"m":null,"n":9007199254740993}`},
		{`{"allOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": ` + inner + `}}`, `{}`, `{"n":1}`},
		{`{` + draft7 + `, "properties": {"a": {"$ref": "#/definitions/a"}, "b": {"$ref": "#/definitions/a", "default": 3}},
			"definitions": {"a": {"default": 2}}}`, `{}`, `{"a":2,"b":3}`},
		{`{"properties": {"a": ` + inner + `}}`, `{}`, `{}`},
		{`{"properties": {"a": {"default": {}, "required": ["n"], "allOf": [` + inner + `]}}}`, `{}`, `{"a":{"n":1}}`},
		{`{"prefixItems": [{}], "items": ` + inner + `}`, `[{},{},{"n":2}]`, `[{},{"n":1},{"n":2}]`},
		{`{"additionalProperties": {"anyOf": [` + inner + `, {"type": "null"}]}}`, `{"a":{}}`, `{"a":{"n":1}}`},
		{`{"oneOf": [` + inner + `, {"type": "object"}]}`, `{}`, `{}`},
		{`{"properties": {"n": {"type": "string", "default": null}}}`, `{}`, `{}`},
		{`{"allOf": [` + inner + `, {"properties": {"n": {"minimum": 2}}}]}`, `{}`, `{}`},
		{`{"properties": {"next": {"$ref": "#", "default": {}}}}`, `{}`, `{"next":{"next":{}}}`},
	} {
		v := decode(t, tc.given)
		changed := compile(t, tc.schema).FillDefaults(v)
		got, err := json.Marshal(v)
		require.NoError(t, err)
		require.Equal(t, tc.want, string(got), tc.schema)
		require.Equal(t, tc.given != tc.want, changed)
	}
}

func TestDefaultsAreCopied(t *testing.T) {
	compiled := compile(t, `{"properties": {"a": {"default": {"list": ["x"]}}}}`)
	first, second := map[string]any{}, map[string]any{}
	compiled.FillDefaults(first)
	first["a"].(map[string]any)["list"].([]any)[0] = "changed"
	compiled.FillDefaults(second)
	require.Equal(t, decode(t, `{"a": {"list": ["x"]}}`), second)
}

func TestBadDefaults(t *testing.T) {
	require.Equal(t, []fault.Detail{{Path: "/properties/a b/default", Message: "The value must be at least 1."}},
		compile(t, `{"properties": {"a b": {"minimum": 1, "default": 0}, "c": {"default": 0}}}`).BadDefaults())
}

func TestDefaultsThatMultiplyAreCutOff(t *testing.T) {
	compiled := compile(t, doubling(`{"default": {}, "properties": {"a": NEXT, "b": NEXT}}`))
	require.False(t, compiled.FillDefaults(map[string]any{}))
	require.Contains(t, compiled.BadDefaults()[0].Message, "too much work")
}
