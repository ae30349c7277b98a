package openapi_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"skillyard/internal/foreign"
	"skillyard/internal/foreign/openapi"
	"skillyard/internal/manifest"
	"skillyard/internal/schema"
)

const top = "openapi: 3.1.0\ninfo: {title: Shop}\nservers: [{url: 'https://example.com'}]\n"

func read(t testing.TB, document string, options openapi.Options) foreign.Reading {
	t.Helper()
	reading, err := openapi.Read([]byte(document), options)
	require.NoError(t, err)
	return reading
}

func TestOperationsAreNamedAndDescribed(t *testing.T) {
	reading := read(t, string(library(t)), openapi.Options{})
	var names []string
	for _, c := range reading.Candidates {
		names = append(names, c.Name)
		require.Equal(t, strings.HasPrefix(c.Key, "GET") || strings.HasPrefix(c.Key, "HEAD"), c.Idempotent, c.Key)
		require.Equal(t, "https://eu.example.com/v1", c.Endpoints.HTTP)
	}
	require.Equal(t, []string{"getBook", "patch_shelves_by_shelf_books_by_id", "head_shelves_by_shelf_books_by_id", "get_books"}, names[:4])
	require.Equal(t, "Get a book. Use when you know its number.", reading.Candidates[0].Description)
	require.JSONEq(t, `{"type":"object","required":["shelf","id","lang"],"additionalProperties":false,"properties":{
		"shelf":{"type":"string"},"id":{"type":"integer"},"query_id":{"type":"string"},"header_id":{"type":"string"},
		"lang":{"type":"string","enum":["en","no"],"default":"en","description":"Default: \"en\"."}}}`, string(reading.Candidates[0].InputSchema))

	patch := reading.Candidates[1]
	require.Contains(t, patch.Notes[0], `operationId "getBook"`)
	require.Contains(t, string(patch.InputSchema), `"examples":["Emma"]`)
	require.Contains(t, string(patch.InputSchema), `"$defs":{"Book":`)
	require.NotRegexp(t, "created|Range|nullable", string(patch.InputSchema))
	require.NotContains(t, string(patch.OutputSchema), `"pin"`)
}

func TestSchemasBecomeJSONSchema(t *testing.T) {
	const components = `
components:
  schemas:
    Id: {type: string, description: An id.}
    Pet: {required: [kind], discriminator: {propertyName: kind}, oneOf: [{$ref: '#/components/schemas/Cat'}]}
    Cat: {allOf: [{$ref: '#/components/schemas/Pet'}, {properties: {lives: {type: integer}}}]}
`
	for written, want := range map[string]string{
		"{type: string, enum: [a], nullable: true}":                           `{"type":["string","null"],"enum":["a",null]}`,
		"{type: [string, null], const: null, x-own: 1, xml: {}}":              `{"type":["string","null"],"const":null}`,
		"{type: Integer, maximum: '1000', minimum: n/a}":                      `{"type":"integer","maximum":1000}`,
		"{type: string, enum: [1, 2.50, true]}":                               `{"type":"string","enum":["1","2.50","true"]}`,
		"{maximum: 5, exclusiveMaximum: true, exclusiveMinimum: false}":       `{"exclusiveMaximum":5}`,
		"{exclusiveMinimum: 9007199254740993, required: true}":                `{"exclusiveMinimum":9007199254740993}`,
		"{$ref: '#/components/schemas/Id', description: Own, nullable: true}": `{"type":["string","null"],"description":"Own"}`,
		"{anyOf: [{type: integer}, {nullable: true}]}":                        `{"anyOf":[{"type":"integer"},{"type":"null"}]}`,
		"{type: string, pattern: '(?<', example: 'Bearer abc'}":               `{"type":"string"}`,
		"{properties: {nullable: {}, password: {example: hunter22}}}":         `{"properties":{"nullable":{},"password":{}}}`,
		"{$ref: '#/components/schemas/Pet'}":                                  `{"$ref":"#/$defs/Pet"}`,
	} {
		reading := read(t, top+"paths: {/a: {post: {requestBody: {content: {application/json: {schema: {properties: {v: "+written+"}}}}}}}}"+components, openapi.Options{})
		require.Empty(t, reading.Skipped, written)
		var input struct{ Properties map[string]json.RawMessage }
		require.NoError(t, json.Unmarshal(reading.Candidates[0].InputSchema, &input))
		require.Equal(t, want, string(input.Properties["v"]), written)
	}
}

func TestServersAndBaseURLs(t *testing.T) {
	for _, c := range []struct{ servers, own, base, want string }{
		{"[{url: /v1}, {url: 'https://a.example.com'}]", "[]", "", "https://a.example.com"},
		{"[{url: 'https://a.example.com'}]", "[{url: '//b.example.com:{port}', variables: {port: {default: 81}}}]", "", "https://b.example.com:81"},
		{"[{url: /v1}]", "[]", "https://c.example.com/", "https://c.example.com/v1"},
		{"[{url: /v1}]", "[]", "https://c.example.com/v2", "https://c.example.com/v2"},
		{"[{url: 'https://a.example.com/v1'}]", "[{url: 'https://b.example.com'}]", "https://c.example.com", "https://c.example.com"},
	} {
		reading := read(t, fmt.Sprintf("openapi: 3.0\nservers: %s\npaths: {/a: {get: {servers: %s}}}", c.servers, c.own), openapi.Options{BaseURL: c.base})
		require.Equal(t, c.want, reading.Candidates[0].Endpoints.HTTP)
	}
}

func TestSecuritySchemesAreBoundToSecrets(t *testing.T) {
	document := top + `
security: [{}, {user: []}, {key: []}]
paths: {/open: {get: {}}, /closed: {get: {security: [{tls: []}, {user: []}, {key: []}]}}}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: x-key}, user: {type: oauth2, flows: {implicit: {}}}, tls: {type: mutualTLS}}`
	reading := read(t, document, openapi.Options{})
	require.Empty(t, reading.Candidates[0].EnvVars)
	require.Equal(t, map[string]string{"X-Key": "${API_SHOP_KEY}"}, reading.Candidates[1].Endpoints.Headers)
	require.Contains(t, reading.Secrets, foreign.Secret{
		Key: "key", Name: "API_SHOP_KEY", Purpose: `The API key, as the whole value of "x-key" in the header, to send to example.com.`,
	})
	for _, c := range read(t, document, openapi.Options{Secrets: map[string]string{"user": "MINE"}}).Candidates {
		require.Equal(t, map[string]string{"Authorization": "Bearer ${MINE}"}, c.Endpoints.Headers)
		require.Equal(t, []string{"MINE"}, c.EnvVars)
	}
	_, err := openapi.Read([]byte(document), openapi.Options{Secrets: map[string]string{"key": "pasted-value"}})
	require.ErrorContains(t, err, "not its value")
	require.NotContains(t, err.Error(), "pasted")
}

func TestABadOperationIsSkippedAlone(t *testing.T) {
	var fetched atomic.Int32
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer outside.Close()
	body := func(media, schema string) string {
		return "{post: {requestBody: {required: true, content: {'" + media + "': {schema: " + schema + "}}}}}"
	}
	const components = `
components:
  securitySchemes: {digest: {type: http, scheme: digest}}
  schemas: {Loop: {$ref: '#/components/schemas/Loop'}, Self: {allOf: [{$ref: '#/components/schemas/Self'}]}}`
	for item, words := range map[string]string{
		body("application/json", "{items: {$ref: '"+outside.URL+"/pet.json'}}"): "not followed",
		body("application/json", "{$ref: 'testdata/library.yaml#/info'}"):       "not followed",
		"{$ref: '" + outside.URL + "'}":                                         "not followed",
		body("application/json", "{$ref: '#/components/schemas/None'}"):         "not in the document",
		body("application/json", "{$ref: '#/components/schemas/Loop'}"):         "circle",
		body("application/json", "{$ref: '#/components/schemas/Self'}"):         "input schema is not valid",
		body("application/xml", "{type: object}"):                               `"application/xml"`,
		strings.Replace(body("text/plain", "{}"), "post", "get", 1):             "a GET cannot carry",

		"{get: {security: [{digest: []}]}}":                               `kind "digest"`,
		"{get: {security: [{none: []}]}}":                                 "does not define",
		"{get: {parameters: [{name: a, in: body}]}}":                      "Swagger 2.0",
		"{get: {parameters: [{name: a, in: Query}, {name: b, in: url}]}}": `"b" has "url"`,
		"{get: {parameters: [{in: query}]}}":                              `lacks a "name"`,
		"{get: {parameters: [{name: 'a b', in: header}]}}":                "not a header's name",
		"{get: {parameters: [{name: a, in: query, style: matrix}]}}":      `cannot be "matrix"`,
		"{get: {servers: [{url: /v2}]}}":                                  "base URL",
		"{get: 3}":                                                        "group of fields",
		"{trace: {}}":                                                     "TRACE",
	} {
		reading := read(t, top+"paths: {/bad: "+item+", /good: {get: {}}}"+components, openapi.Options{})
		require.Len(t, reading.Candidates, 1, item)
		require.Len(t, reading.Skipped, 1, item)
		require.Contains(t, reading.Skipped[0].Reason, words)
	}
	reading := read(t, top+"paths: {/a: {get: {responses: {200: {$ref: '"+outside.URL+"'}}}}}\nwebhooks: {sold: {post: {}}}", openapi.Options{})
	require.Contains(t, reading.Candidates[0].Notes[0], "answers are not checked")
	require.Equal(t, "webhook sold", reading.Skipped[0].Key)
	require.Zero(t, fetched.Load())
}

func TestABadDocumentIsRefusedWithItsCause(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for document, words := range map[string]string{
		"":                                 "not an OpenAPI document",
		"https://example.com/openapi.json": "not an OpenAPI document",
		"// pets\n{\n\"openapi\": \"3.1.0\",\n\"a\": 1}": "comment",
		"swagger: '2.0'":                         "Swagger 2.0",
		"openapi: 3.10.0":                        "Only 3.0 and 3.1",
		top:                                      "no operations",
		top + "paths:\n\t/a: {}":                 "Line 5",
		`{"openapi": "3.1.0", "paths": {`:        "not valid JSON",
		"openapi: 3.1.0\npaths: {/a: {get: {}}}": "base URL",
		top + aliases:                            "alias",
		top + "a: &a [*a]":                       "levels deep",

		top + "a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100): "levels deep",
		top + strings.Repeat(" ", openapi.MaxBytes):                       "8 MiB",
		many(foreign.MaxCandidates + 1):                                   "more than 2000 operations",
	} {
		_, err := openapi.Read([]byte(document), openapi.Options{})
		require.ErrorContains(t, err, words)
	}
}

func TestReferencesCannotMultiplyTheWork(t *testing.T) {
	document := top + "paths: {/a: {post: {requestBody: {content: {application/json: {schema: {$ref: '#/s/0'}}}}}}}\ns:\n"
	for i := range 60 {
		document += fmt.Sprintf("  - properties: {a: {$ref: '#/s/%d'}, b: {$ref: '#/s/%[1]d'}}\n", i+1)
	}
	reading := read(t, document+"  - {type: string}\n", openapi.Options{})
	require.Less(t, len(reading.Candidates[0].InputSchema), 10_000)

	reading = read(t, document+"  - {enum: ["+strings.Repeat("x", 400<<10)+"]}\n", openapi.Options{})
	require.Contains(t, reading.Skipped[0].Reason, "larger than 384 KiB")
}

func TestAnyOneWrongValueLeavesSoundCandidates(t *testing.T) {
	raw, problem := manifest.Document(library(t), 1)
	require.Nil(t, problem)
	rapid.Check(t, func(t *rapid.T) {
		document, _ := schema.Decode(raw)
		var setters []func(any)
		var walk func(v any)
		walk = func(v any) {
			object, _ := v.(map[string]any)
			for _, key := range slices.Sorted(maps.Keys(object)) {
				setters = append(setters, func(wrong any) { object[key] = wrong })
				walk(object[key])
			}
			list, _ := v.([]any)
			for i, item := range list {
				setters = append(setters, func(wrong any) { list[i] = wrong })
				walk(item)
			}
		}
		walk(document)
		wrong := rapid.SampledFrom([]any{nil, true, -1, "", "%", []any{}, []any{nil}, map[string]any{}, map[string]any{"$ref": "#/paths"}})
		for range 5 {
			rapid.SampledFrom(setters).Draw(t, "place")(wrong.Draw(t, "value"))
		}
		changed, _ := json.Marshal(document)
		reading, _ := openapi.Read(changed, openapi.Options{})
		for _, c := range reading.Candidates {
			require.True(t, json.Valid(c.InputSchema) && json.Valid(c.OutputSchema) && c.Name != "" && c.Description != "", c.Key)
		}
	})
}

// many gives each operation a recursive schema of its own, so that no work is shared.
func many(operations int) string {
	var paths, schemas strings.Builder
	for i := range operations {
		content := fmt.Sprintf("{content: {application/json: {schema: {$ref: '#/components/schemas/T%d'}}}}", i)
		fmt.Fprintf(&paths, "  /t%d/{id}: {put: {parameters: [{name: id, in: path}], requestBody: %s, responses: {200: %[2]s}}}\n", i, content)
		fmt.Fprintf(&schemas, "    T%d: {type: object, properties: {name: {type: string}, size: {type: integer, nullable: true}, parent: {$ref: '#/components/schemas/T%[1]d'}}}\n", i)
	}
	return top + "paths:\n" + paths.String() + "components:\n  schemas:\n" + schemas.String()
}

func BenchmarkRead500Operations(b *testing.B) {
	document := many(500)
	for b.Loop() {
		require.Len(b, read(b, document, openapi.Options{}).Candidates, 500)
	}
}
