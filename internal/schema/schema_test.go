package schema_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/schema"
)

const draft7 = `"$schema": "http://json-schema.org/draft-07/schema#"`

func compile(t testing.TB, raw string) *schema.Schema {
	t.Helper()
	compiled, err := schema.Compile(json.RawMessage(raw))
	require.NoError(t, err)
	return compiled
}

func decode(t testing.TB, raw string) any {
	t.Helper()
	v, err := schema.Decode([]byte(raw))
	require.NoError(t, err)
	return v
}

func check(t *testing.T, raw, value string) []fault.Detail {
	t.Helper()
	return compile(t, raw).Validate(decode(t, value))
}

func TestDecodeRefuses(t *testing.T) {
	for raw, want := range map[string]string{
		"": "is empty", `{"a":`: "ends too early", `{"a" 1}`: "at byte 6", "{} {}": "more follows", "{}]": "more follows",
		"\"\xff\"": "UTF-8", "\"\x00\"": "not valid JSON", "NaN": "not valid JSON",
		"1e9999999": "exponent", "[-1E-99999999999999999999]": "exponent",
		strings.Repeat("9", 1001):                         "digits",
		strings.Repeat("[", 65) + strings.Repeat("]", 65): "nested more than 64",
		"[" + strings.Repeat("0,", 2_000_000) + "0]":      "values",
	} {
		_, err := schema.Decode([]byte(raw))
		require.ErrorContains(t, err, want)
	}
}

func TestDecodeKeepsNumbersAndIgnoresStrings(t *testing.T) {
	brackets := `"` + strings.Repeat("[", 100) + "1e9999"
	require.Equal(t, []any{json.Number("9007199254740993"), brackets}, decode(t, fmt.Sprintf("[9007199254740993, %q]\n", brackets)))
	require.NotNil(t, decode(t, strings.Repeat("[", 64)+strings.Repeat("]", 64)))
}

func TestMessages(t *testing.T) {
	const shapes = `{"oneOf": [{"properties": {"kind": {"const": "circle"}}, "required": ["radius"]},
		{"properties": {"kind": {"const": "square"}}, "required": ["side"]}]}`
	for _, tc := range []struct{ schema, value, path, message string }{
		{`{"required": ["text"]}`, `{}`, "/text", `"text" is required.`},
		{`{"type": "object"}`, `[]`, "", "The value must be an object, not an array."},
		{`{"items": {"type": "integer"}}`, `[1, 1.5]`, "/1", `"1" must be an integer, not a fraction.`},
		{`{"properties": {"a/名": {"maxLength": 1}}}`, `{"a/名": "北京"}`, "/a~1名", `"a/名" must have at most 1 character, and has 2.`},
		{`{"maximum": 9007199254740992}`, `9007199254740993`, "", "The value must be at most 9007199254740992."},
		{`{"minimum": 0.5, "exclusiveMinimum": true}`, `0.5`, "", "The value must be more than 0.5."},
		{`{"enum": ["km", 1]}`, `"m"`, "", `The value must be one of "km", 1.`},
		{`{"enum": []}`, `1`, "", "The value is not allowed."},
		{`{"properties": {"text": {}}, "additionalProperties": false}`, `{"txt": 1}`, "/txt", `"txt" is not a known field; the fields are "text".`},
		{`{"additionalProperties": {"type": "string"}}`, `{"": 1}`, "/", `"" must be a string, not a number.`},
		{`{"propertyNames": {"maxLength": 1}}`, `{"ab": 1}`, "/ab", `"ab" is not an allowed name for a field.`},
		{`{"dependentRequired": {"a": ["b"]}}`, `{"a": 1}`, "/b", `"b" is required when "a" is given.`},
		{`{"$ref": "#/$defs/a", "$defs": {"a": {"properties": {"b": false}}}}`, `{"b": 1}`, "/b", `"b" is not allowed.`},
		{`{"anyOf": [{"type": "string"}, {"type": "null"}]}`, `1`, "", "The value must be a string or null, not a number."},
		{`{"oneOf": [{"type": "string"}, {"type": "object", "required": ["lat"]}]}`, `{}`, "/lat", `"lat" is required.`},
		{shapes, `{"kind": "square"}`, "/side", `"side" is required.`},
		{shapes, `{"kind": "star"}`, "/kind", `"kind" must be one of "circle", "square".`},
		{shapes, `{}`, "", `The value fits none of the allowed forms: either "radius" is required; or "side" is required.`},
		{`{"oneOf": [{}, {}]}`, `1`, "", "The value fits more than one of the allowed forms, and must fit exactly one."},
	} {
		require.Equal(t, []fault.Detail{{Path: tc.path, Message: tc.message}}, check(t, tc.schema, tc.value), tc.schema)
	}
}

func TestDetailsAreFewAndShort(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	details := check(t, `{"items": {"pattern": "^a", "additionalProperties": false}}`, fmt.Sprintf(`[{%q: 1}%s]`, long, strings.Repeat(`,"`+long+`"`, 100)))
	require.Len(t, details, 20)
	for _, detail := range details {
		require.Less(t, len(detail.Path)+len(detail.Message), 500)
	}
}

func TestPatternsAreECMAScript(t *testing.T) {
	for _, tc := range []struct{ pattern, good, bad string }{
		{`^(?! )[\u4e00-\u9fa5 ]+$`, "北 京", " 北京"},
		{`^(a|b)\1$`, "aa", "ab"},
		{`^(?=a)\w$`, "a", "a\n"},
		{`^\d$`, "7", "٧"},
		{`^\s[\S]$`, "\u3000a", "\u3000\u3000"},
		{`^.$`, "😀", "\r"},
		{`^\ud83d\ude00\u{1F600}\u002e$`, "😀😀.", "😀😀a"},
		{`^(?!x)\p{Letter}\p{Script=Han}[^]$`, "é京\n", "éa\n"},
		{`^a{1,2000}$`, "aa", "b"},
	} {
		quoted, err := json.Marshal(tc.pattern)
		require.NoError(t, err)
		values := compile(t, fmt.Sprintf(`{"pattern": %s}`, quoted))
		require.Nil(t, values.Validate(tc.good), tc.pattern)
		require.Equal(t, "The value must match the pattern "+tc.pattern+".", values.Validate(tc.bad)[0].Message)
		names := compile(t, fmt.Sprintf(`{%s, "patternProperties": {%s: {}}, "additionalProperties": false}`, draft7, quoted))
		require.Nil(t, names.Validate(map[string]any{tc.good: nil}), tc.pattern)
		require.Len(t, names.Validate(map[string]any{tc.bad: nil}), 1)
	}
}

func TestFormatIsOnlyAHint(t *testing.T) {
	require.Nil(t, check(t, `{"format": "email"}`, `"x"`))
	require.Nil(t, check(t, `{`+draft7+`, "format": "email", "contentEncoding": "base64"}`, `"x"`))
	require.NotNil(t, check(t, `{"properties": {"format": {"const": {"format": "a"}}}}`, `{"format": {}}`), "data named like a keyword stays")
}

func TestCompileErrorsPointIntoTheSchema(t *testing.T) {
	local := filepath.Join(t.TempDir(), "other.json")
	require.NoError(t, os.WriteFile(local, []byte("{}"), 0o644))
	for _, tc := range []struct{ schema, pointer, want string }{
		{`{"properties": {"a": {"type": "str"}}}`, "/properties/a/type", `Use "string"`},
		{`{"properties": {"a": {"required": true}}}`, "/properties/a/required", `beside "properties"`},
		{`{"properties": {"a": "string"}}`, "/properties/a", "Describe the property"},
		{`{"items": [{}]}`, "/items", "prefixItems"},
		{`{"not": {"pattern": "("}}`, "/not/pattern", "is not valid"},
		{`{"not": {"$ref": "file://` + local + `"}}`, "/not/$ref", "leads outside"},
		{`{"$schema": "file://` + local + `"}`, "/$schema", "names no draft"},
		{`{"not": {"$ref": "#/$defs/a"}}`, "/not/$ref", "points to nothing"},
		{`{"$ref": "#"}`, "/$ref", "without end"},
		{`{"maximum": 1e9999999}`, "", "exponent"},
		{`"object"`, "", "must be an object"},
		{`{"allOf": [` + strings.Repeat("{},", 5000) + `{}]}`, "", "more than 5000 parts"},
	} {
		_, err := schema.Compile(json.RawMessage(tc.schema))
		var problem *schema.Error
		require.ErrorAs(t, err, &problem)
		require.Equal(t, tc.pointer, problem.Pointer, err)
		require.ErrorContains(t, err, tc.want)
	}
}

// doubling is a schema in which each of 40 definitions uses the next twice.
func doubling(level string) string {
	defs := `"d40": {}`
	for i := range 40 {
		defs += fmt.Sprintf(`, "d%d": %s`, i, strings.ReplaceAll(level, "NEXT", fmt.Sprintf(`{"$ref": "#/$defs/d%d"}`, i+1)))
	}
	return `{"$ref": "#/$defs/d0", "$defs": {` + defs + `}}`
}

func TestCostlyChecksAreCutOff(t *testing.T) {
	require.Contains(t, check(t, doubling(`{"allOf": [NEXT, NEXT]}`), `1`)[0].Message, "too much work")

	slow := compile(t, `{"not": {"pattern": "^(?=a)(a+)+$"}}`)
	require.Contains(t, slow.Validate(strings.Repeat("a", 60) + "!")[0].Message, "takes too long")
	require.Nil(t, slow.Validate("b"), "the next check has a budget of its own")
}

func TestLargeValuesPass(t *testing.T) {
	require.Nil(t, check(t, `{"items": {"type": "number"}, "maxItems": 1e30}`, "["+strings.Repeat("1,", 300_000)+"1]"))
}

func TestConcurrentUse(t *testing.T) {
	compiled := compile(t, `{"properties": {"a": {"pattern": "^(?!x)", "default": "y"}}, "required": ["a", "b"]}`)
	results := make([][]fault.Detail, 32)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			v := map[string]any{}
			compiled.FillDefaults(v)
			results[i] = compiled.Validate(v)
		})
	}
	group.Wait()
	for _, details := range results {
		require.Equal(t, []fault.Detail{{Path: "/b", Message: `"b" is required.`}}, details)
	}
}
