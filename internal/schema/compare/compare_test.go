package compare_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/schema/compare"
)

const (
	patch = compare.Patch
	minor = compare.Minor
	major = compare.Major
)

func asInput(before, after string) compare.Changes {
	return compare.Schemas(json.RawMessage(before), json.RawMessage(after), nil, nil)
}

func asOutput(before, after string) compare.Changes {
	return compare.Schemas(nil, nil, json.RawMessage(before), json.RawMessage(after))
}

func withField(schema string) string { return `{"type":"object","properties":{"f":` + schema + `}}` }

func TestAChangeToOneField(t *testing.T) {
	cat := `{"type":"object","required":["kind"],"properties":{"kind":{"const":"cat"}}}`
	dog := strings.Replace(cat, "cat", "dog", 1)
	for _, c := range []struct {
		before, after string
		input, output compare.Level
		says          string
	}{
		{`{"description":"a"}`, `{"description":"b"}`, patch, patch, "/f has a change to its description"},
		{`{"enum":[1,"a"]}`, `{"enum":["a",1.0]}`, patch, patch, ""},
		{`{"const":1}`, `{"enum":[1],"type":"integer"}`, patch, patch, ""},
		{`{"type":["string","null"]}`, `{"anyOf":[{"type":"null"},{"type":"string"}]}`, patch, patch, ""},
		{`{"type":"integer","exclusiveMinimum":0}`, `{"type":"integer","minimum":1}`, patch, patch, ""},
		{`{"minimum":0,"exclusiveMinimum":true}`, `{"exclusiveMinimum":0}`, patch, patch, ""},
		{`{"minimum":1,"maximum":2}`, `{"allOf":[{"minimum":1},{"maximum":2}]}`, patch, patch, ""},
		{`{"default":1}`, `{"default":2}`, minor, minor, "/f now defaults to 2"},
		{`{"type":"integer"}`, `{"type":"number"}`, minor, major, "/f can now be a number with a fraction"},
		{`{"type":"number"}`, `{"type":"string"}`, major, major, "/f can no longer be a number."},
		{`{"enum":["a"]}`, `{"enum":["a","b","c"]}`, minor, major, `/f can now be "b" or "c"`},
		{`{"enum":["a"]}`, `{"type":"string","maxLength":1}`, minor, major, "/f need no longer be one of a list"},
		{`{"maximum":9007199254740993}`, `{"maximum":9007199254740992}`, major, minor, "/f must now be at most 9007199254740992"},
		{`{"minimum":0}`, `{"exclusiveMinimum":0}`, major, minor, "/f must now be more than 0"},
		{`{"multipleOf":0.1}`, `{"multipleOf":0.01}`, minor, major, "multiple of 0.1"},
		{`{"maxLength":5}`, `{"maxLength":6}`, minor, major, "length of at most 5"},
		{`{"pattern":"^a"}`, `{"pattern":"^b"}`, major, major, `/f must now match the pattern "^b"`},
		{`{}`, `{"format":"date"}`, major, minor, `format "date"`},
		{`{"items":{"type":"string"}}`, `{"items":{"type":"string","minLength":1}}`, major, minor, "/f/* must now"},
		{`{}`, `{"uniqueItems":true}`, major, minor, "no repeated items"},
		{`{}`, `{"properties":{"g":{"type":"string"}}}`, minor, minor, "/f/g is new"},
		{`{"additionalProperties":false}`, `{"additionalProperties":false,"properties":{"g":{}}}`, minor, minor, "/f/g is new"},
		{`{"unevaluatedProperties":false}`, `{"unevaluatedProperties":false,"properties":{"g":{}}}`, minor, minor, "/f/g is new"},
		{`{}`, `{"properties":{"g":{}},"required":["g"]}`, major, minor, "/f/g is now required"},
		{`{"properties":{"g":{}},"required":["g"]}`, `{"properties":{"g":{}}}`, minor, major, "/f/g is no longer required"},
		{`{"properties":{"g":{}}}`, `{}`, major, major, "/f/g was removed"},
		{`{"properties":{"title":{}}}`, `{"properties":{"title":false}}`, major, minor, "/f/title is no longer allowed"},
		{`{"properties":{"g":{"default":1}},"required":["g"]}`, `{"properties":{"g":{}},"required":["g"]}`, major, minor, "no longer has a default"},
		{`{}`, `{"additionalProperties":false}`, major, minor, "/f must now have only the declared fields"},
		{`{"additionalProperties":{"type":"string"}}`, `{"additionalProperties":{"type":"string"},"properties":{"g":{"type":"null"}}}`, major, major, "/f/g can no longer be a string"},
		{`{"anyOf":[{"type":"string"}]}`, `{"anyOf":[{"type":"string"},{"type":"null"}]}`, minor, major, "/f can now be null"},
		{`{"oneOf":[` + cat + `]}`, `{"oneOf":[` + dog + `,` + cat + `]}`, minor, major, "/f can now be a kind of object"},
		{`{"oneOf":[{"type":"number"}]}`, `{"oneOf":[{"type":"number"},{"type":"integer"}]}`, major, minor, "cannot be shown to be safe"},
		{`{"not":{"const":1}}`, `{"not":{"const":2}}`, major, major, `"not", and that cannot be shown to be safe`},
		{`{"not":{"const":1},"maximum":1}`, `{"not":{"const":1},"maximum":2}`, minor, major, "at most 1"},
	} {
		t.Run(c.before+" to "+c.after, func(t *testing.T) {
			changes := asInput(withField(c.before), withField(c.after))
			require.Equal(t, c.input, changes.Level(), "%v", changes)
			require.Contains(t, fmt.Sprint(changes), c.says)
			changes = asOutput(withField(c.before), withField(c.after))
			require.Equal(t, c.output, changes.Level(), "%v", changes)
		})
	}
}

func TestAChangeNamesItsFieldAndItsPlaceInTheNewSchema(t *testing.T) {
	before := `{"properties":{"address":{"properties":{"city":{"type":"string"}}}}}`
	after := `{"properties":{"address":{"$ref":"#/$defs/a"}},"$defs":{"a":{"properties":{"city":{"type":"string","maxLength":9}}}}}`
	require.Equal(t, compare.Changes{{
		Side: "input", Path: "/address/city", Pointer: "/$defs/a/properties/city", Level: major,
		Message: "The input field /address/city must now have a length of at most 9.",
	}}, asInput(before, after))
	require.Empty(t, asInput(before, strings.Replace(after, `,"maxLength":9`, "", 1)))
	require.Empty(t, asInput("", `{"type":"object"}`))
}

func TestReferences(t *testing.T) {
	tree := `{"$ref":"#/$defs/n","$defs":{"n":{"properties":{"v":{"type":"integer"},"kids":{"items":{"$ref":"#/$defs/n"}}}}}}`
	inline := `{"properties":{"v":{"type":"integer"},"kids":{"items":{"$ref":"#"}}}}`
	require.Empty(t, asInput(tree, inline))
	require.Equal(t, minor, asInput(tree, strings.Replace(inline, "integer", "number", 1)).Level())
	require.Equal(t, major, asInput(tree, strings.Replace(inline, "integer", "string", 1)).Level())

	beside := `"properties":{"f":{"$ref":"#/definitions/s","maxLength":1}},"definitions":{"s":{}}}`
	require.Equal(t, major, asInput(`{"$schema":"http://json-schema.org/draft-07/schema#",`+beside, `{`+beside).Level(),
		"draft 7 ignores what stands beside a reference")

	anchored := `{"title":"A","properties":{"f":{"$ref":"#s"}},"$defs":{"s":{"$anchor":"s","type":"string"}}}`
	require.Equal(t, patch, asInput(anchored, strings.Replace(anchored, `"A"`, `"B"`, 1)).Level())
	require.Equal(t, major, asInput(anchored, strings.Replace(anchored, "string", "null", 1)).Level())
}

func TestWorkIsBounded(t *testing.T) {
	choices := `{"allOf":[` + strings.Repeat(`{"anyOf":[{"minimum":1},{"maximum":0}]},`, 60) + `{"maxLength":%d}]}`
	changes := asInput(fmt.Sprintf(choices, 1), fmt.Sprintf(choices, 2))
	require.Equal(t, major, changes.Level())
	require.Contains(t, changes[0].Message, "too intricate")
	require.Empty(t, asInput(fmt.Sprintf(choices, 1), fmt.Sprintf(choices, 1)))
	require.Equal(t, major, asInput(`{"anyOf":[{"$ref":"#"}],"minimum":1}`, `{"$ref":"#"}`).Level())
	require.Equal(t, major, asInput(`{`, `{}`).Level())

	// Two to the sixtieth paths lead to the last definition.
	doubling := `{"$ref":"#/$defs/0","$defs":{`
	for i := range 60 {
		doubling += fmt.Sprintf(`"%d":{"properties":{"a":{"$ref":"#/$defs/%d"},"b":{"$ref":"#/$defs/%[2]d"}}},`, i, i+1)
	}
	require.Equal(t, minor, asInput(doubling+`"60":{"maximum":1}}}`, doubling+`"60":{"maximum":2}}}`).Level())
}
