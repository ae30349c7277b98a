package schema

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMarkedFieldsAreFoundWhereverTheSchemaPutsThem(t *testing.T) {
	marks := MarksOf([]byte(`{
		"properties": {
			"tree": {"$ref": "#/$defs/person"}, "anchored": {"$ref": "#secret"}, "byID": {"$ref": "place.json"},
			"either": {"anyOf": [{"type": "null"}, {"writeOnly": true}]}, "pair": {"prefixItems": [{}, {"format": "password"}]},
			"map": {"properties": {"open": {}}, "additionalProperties": {"x-sensitive": true}}, "x-sensitive": {}},
		"patternProperties": {"^private_": {"x-sensitive": true}},
		"$defs": {
			"person": {"properties": {"name": {"x-sensitive": true}, "children": {"items": {"$ref": "#/$defs/person"}}}},
			"secret": {"$anchor": "secret", "x-sensitive": true}, "place": {"$id": "place.json", "x-sensitive": true}}}`))
	value, err := Decode([]byte(`{"tree": {"name": "a", "age": 3, "children": [{"name": "b"}]}, "anchored": 12, "byID": {"street": ["c"]},
		"either": "d", "pair": ["open", "e"], "map": {"open": 1, "other": "f"}, "private_note": "g", "name": "open", "x-sensitive": "open"}`))
	require.NoError(t, err)
	masked, held := marks.Hide(value)
	require.JSONEq(t, `{"tree": {"name": "[hidden]", "age": 3, "children": [{"name": "[hidden]"}]}, "anchored": "[hidden]", "byID": "[hidden]",
		"either": "[hidden]", "pair": ["open", "[hidden]"], "map": {"open": 1, "other": "[hidden]"}, "private_note": "[hidden]", "name": "open",
		"x-sensitive": "open"}`, encode(masked))
	require.ElementsMatch(t, []string{"a", "b", "12", "c", "d", "e", "f", "g"}, held)
	require.Nil(t, MarksOf([]byte(`{"properties": {"password": {"x-sensitive": false}}, "allOf": [{"$ref": "#"}]}`)))
}
