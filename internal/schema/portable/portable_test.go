package portable

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInputIsAlwaysAPlainObject(t *testing.T) {
	for from, want := range map[string]string{
		`true`:                       `{"properties":{},"type":"object"}`,
		`{"type":["object","null"]}`: `{"type":"object","properties":{}}`,
		`{"$schema":"x","$id":"y","properties":{"b":true,"a":{"type":"array","x-mcp-header":1}}}`:                      `{"properties":{"b":{},"a":{"type":"array","items":{}}},"type":"object"}`,
		`{"oneOf":[{"properties":{"a":{"const":1}},"required":["a"]},{"properties":{"a":{"const":2},"b":{}}}]}`:        `{"properties":{"a":{"anyOf":[{"const":1},{"const":2}]},"b":{}},"type":"object"}`,
		`{"allOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"required":["n"],"properties":{"n":{"$ref":"#/$defs/a"}}}}}`:    `{"properties":{"n":{}},"required":["n"],"type":"object"}`,
		`{"properties":{"n":{"minimum":1,"exclusiveMinimum":true,"maximum":9007199254740993,"default":2,"id":"old"}}}`: `{"properties":{"n":{"minimum":1,"maximum":9007199254740993,"default":2}},"type":"object"}`,
	} {
		require.Equal(t, want, string(Input(json.RawMessage(from))), from)
	}
}

func TestOutputNeverAsksMoreThanTheOriginal(t *testing.T) {
	for from, want := range map[string]string{
		`{"format":"email","pattern":"\\-","not":{"format":"uri"}}`:          `{}`,
		`{"patternProperties":{"^x":{}},"additionalProperties":false}`:       `{}`,
		`{"prefixItems":[{"type":"string"}],"items":{"type":"number"}}`:      `{}`,
		`{"items":[{"type":"string"}]}`:                                      `{"items":{}}`,
		`{"oneOf":[{"pattern":"a"},{"pattern":"b"}]}`:                        `{"anyOf":[{},{}]}`,
		`{"$ref":"#anchor","type":"string","description":"Kept."}`:           `{"description":"Kept."}`,
		`{"properties":{"format":{"enum":[]}},"additionalProperties":false}`: `{"properties":{"format":{}},"additionalProperties":false}`,
	} {
		wrap := func(field string) string { return `{"type":"object","properties":{"a":` + field + `}}` }
		require.Equal(t, wrap(want), string(Output(json.RawMessage(wrap(from)))), from)
	}
	for _, none := range []string{`{"type":"object"}`, `{"type":"array"}`, `{"properties":{"a":{}}}`, `true`} {
		require.Nil(t, Output(json.RawMessage(none)), none)
	}
}

func TestReferencesCannotMultiplyWithoutEnd(t *testing.T) {
	var defs []string
	for i := range 30 {
		ref := fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)
		defs = append(defs, fmt.Sprintf(`"d%d":{"properties":{"a":%s,"b":%[2]s,"c":%[2]s}}`, i, ref))
	}
	out := Input(json.RawMessage(`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(defs, ",") + `}}`))
	require.True(t, json.Valid(out))
	require.Less(t, len(out), maxReadBytes)
}
