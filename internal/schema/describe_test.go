package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/schema"
)

const route = `{
	"required": ["to", "stops"],
	"properties": {
		"to": {"$ref": "#/$defs/place", "description": "Where to."},
		"unit": {"enum": ["km", "mi"], "default": "km"},
		"stops": {"type": "array", "minItems": 1, "items": {"properties": {"wait": {"type": "integer", "minimum": 0, "exclusiveMinimum": true}}}},
		"back": {"$ref": "#"}
	},
	"$defs": {"place": {"oneOf": [
		{"type": "string", "pattern": "^(?! )[\\u4e00-\\u9fa5]+$", "minLength": 2},
		{"type": "object", "required": ["lat"], "properties": {"lat": {"type": "number"}}}]}}}`

func TestParameters(t *testing.T) {
	require.Equal(t, []schema.Parameter{
		{Path: "to", Name: "to", Type: "string or object", Required: true, Description: "Where to.",
			Constraints: []string{"at least 2 characters", `matches ^(?! )[\u4e00-\u9fa5]+$`}},
		{Path: "to.lat", Name: "lat", Depth: 1, Type: "number", Required: true},
		{Path: "unit", Name: "unit", Type: "string", Default: `"km"`, Enum: []string{`"km"`, `"mi"`}},
		{Path: "stops", Name: "stops", Type: "array of object", Required: true, Constraints: []string{"at least 1 item"}},
		{Path: "stops[].wait", Name: "wait", Depth: 1, Type: "integer", Constraints: []string{"more than 0"}},
		{Path: "back", Name: "back", Type: "object"},
	}, schema.Parameters(json.RawMessage(route)))
	require.Empty(t, schema.Parameters(json.RawMessage(`true`)))
}

func TestSample(t *testing.T) {
	require.Equal(t, `{"to":"一一","stops":[{}]}`, string(schema.Sample(json.RawMessage(route))))
	require.Equal(t, `{}`, string(schema.Sample(nil)))
	for property, want := range map[string]string{
		`{"type": "string", "examples": ["<hi>"]}`:                                         `"<hi>"`,
		`{"type": "string", "format": "date", "default": null}`:                            `"2026-01-15"`,
		`{"type": "string", "pattern": "^[A-Z]{2}-\\d+$"}`:                                 `"AA-1"`,
		`{"type": "string", "maxLength": 3}`:                                               `"exa"`,
		`{"type": "integer", "minimum": 11, "multipleOf": 5}`:                              `15`,
		`{"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}`:                 `0.1`,
		`{"anyOf": [{"type": "null"}, {"type": "boolean"}]}`:                               `true`,
		`{"type": "array", "minItems": 2, "uniqueItems": true, "items": {"enum": [7, 8]}}`: `[7,8]`,
		`{"type": "array", "items": {"$ref": "#"}}`:                                        `[]`,
	} {
		raw := `{"properties": {"a": ` + property + `, "b": {}}}`
		sample := string(schema.Sample(json.RawMessage(raw)))
		require.Equal(t, `{"a":`+want+`}`, sample)
		require.Nil(t, check(t, raw, sample))
	}
}

func TestDescribingASchemaThatMultipliesEnds(t *testing.T) {
	for _, level := range []string{`{"required": ["a", "b"], "properties": {"a": NEXT, "b": NEXT}}`, `{"anyOf": [NEXT, NEXT]}`, `{"items": NEXT, "minItems": 20}`} {
		raw := json.RawMessage(doubling(level))
		require.LessOrEqual(t, len(schema.Parameters(raw)), 500)
		require.True(t, json.Valid(schema.Sample(raw)))
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(route, `{"to": {"lat": "x"}, "stops": [{"wait": 0}], "back": {}}`)
	f.Add(`{`+draft7+`, "items": [{"$ref": "#"}], "dependencies": {"a": ["b"]}, "patternProperties": {"\\cA": {"default": 1}}}`, `[{"a": 1}]`)
	f.Add(`{"$dynamicAnchor": "a", "contains": {"$dynamicRef": "#a"}, "unevaluatedItems": false, "multipleOf": 0.1}`, `[1e308]`)
	f.Fuzz(func(t *testing.T, raw, value string) {
		schema.Parameters(json.RawMessage(raw))
		require.True(t, json.Valid(schema.Sample(json.RawMessage(raw))))
		v, decodeErr := schema.Decode([]byte(value))
		require.True(t, decodeErr != nil || json.Valid([]byte(value)))
		compiled, err := schema.Compile(json.RawMessage(raw))
		if err != nil || decodeErr != nil {
			return
		}
		compiled.BadDefaults()
		compiled.FillDefaults(v)
		details := compiled.Validate(v)
		require.LessOrEqual(t, len(details), 20)
		for _, detail := range details {
			require.NotContains(t, detail.Message, "the validator cannot handle")
		}
	})
}

func BenchmarkDecodeFillValidate(b *testing.B) {
	compiled := compile(b, `{"type": "object", "required": ["text"], "properties": {
		"text": {"type": "string", "maxLength": 20000}, "top": {"type": "integer", "minimum": 1, "default": 3}}}`)
	input := []byte(`{"text": "one two three two one"}`)
	for b.Loop() {
		v, err := schema.Decode(input)
		if err != nil || !compiled.FillDefaults(v) || compiled.Validate(v) != nil {
			b.Fatal("the input was refused")
		}
	}
}
