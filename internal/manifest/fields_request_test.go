package manifest_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/manifest"
)

func withRequest(request string) string {
	return header + "required_env_vars: [KEY]\ninput_schema: {properties: {id: {}}}\n" +
		"endpoints:\n  http: https://example.com\n  headers: {X-Key: '${KEY}', Cookie: 'a=1; key=${KEY}'}\n  request: " + request + "\n"
}

func TestARequestReadsBackFromItsOwnJSON(t *testing.T) {
	m := clean(t, files("skill.yaml", withRequest("{method: get, path: '/pets/{id}', query: {key: '${KEY}'}}")))
	require.Equal(t, &manifest.Request{
		Method: "GET", Path: "/pets/{id}", Query: map[string]string{"key": "${KEY}"}, Parameters: []manifest.Parameter{{Name: "id", In: "path"}},
	}, m.Endpoints.Request)
	require.True(t, m.Limits.Idempotent)

	written, err := json.Marshal(m.Endpoints)
	require.NoError(t, err)
	again := clean(t, files("skill.yaml", header+"required_env_vars: [KEY]\nruntime_constraints: {idempotent: false}\nendpoints: "+string(written)))
	require.Equal(t, m.Endpoints, again.Endpoints)
	require.False(t, again.Limits.Idempotent)
}

func TestAWrongRequestIsRefused(t *testing.T) {
	for request, words := range map[string]string{
		"{path: /a}":                        `method" is missing`,
		"{method: FETCH}":                   `cannot be "FETCH"`,
		"{method: GET, path: a}":            `cannot be "a"`,
		"{method: GET, path: '/a?b=1'}":     `cannot be "/a?b=1"`,
		"{method: GET, path: '/{id'}":       `cannot be "/{id"`,
		"{method: GET, path: '/{pet}'}":     "not in the input schema",
		"{method: GET, body: {}}":           "cannot be sent with GET",
		"{method: GET, query: {a: '${B}'}}": "not declared",

		"{method: GET, parameters: [{name: id, in: path}]}":                                     "not in the path",
		"{method: GET, parameters: [{name: id, in: header, style: form}]}":                      `cannot be "form"`,
		"{method: GET, parameters: [{name: host, in: header, from: id}]}":                       "the gateway sets",
		"{method: GET, parameters: [{name: 'a b', in: header, from: id}]}":                      "not a header's name",
		"{method: GET, parameters: [{name: x-key, in: header, from: id}]}":                      "fixed value",
		"{method: GET, parameters: [{name: key, in: cookie, from: id}]}":                        "fixed value",
		"{method: GET, query: {id: 1}, parameters: [{name: id, in: query}]}":                    "fixed value",
		"{method: GET, parameters: [{name: id, in: header}, {name: ID, in: header, from: id}]}": "twice",

		"{method: PUT, body: {content_type: text/plain}}": `from" is missing`,
		"{method: PUT, body: {content_type: 'image/*'}}":  `cannot be "image/*"`,
		"{method: PUT, body: {base64: true}}":             "not for JSON",
		"{method: PUT, body: {fields: [{name: a}]}}":      "only for a form",

		"{method: GET}\n  basic: {username: me, password: plain}": "written out",
	} {
		require.Contains(t, refusal(t, files("skill.yaml", withRequest(request))).Reason, words, request)
	}
	require.True(t, sound(t, files("skill.yaml", withRequest("{method: POST}"))).Findings.Has("unsent-input"))
	require.Contains(t, refusal(t, files("skill.yaml", header+"endpoints: {mcp: https://example.com, request: {method: GET}}")).Reason, "endpoints.http")
}
