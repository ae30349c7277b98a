package foreign

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
)

func TestNamesAreMended(t *testing.T) {
	for wanted, want := range map[string]string{
		"get-sum": "get-sum", "Search the web": "Search_the_web", "café/menü": "cafe_menu", "GET /pets/{id}": "GET_pets_id", "ｆｕｌｌ": "full",
	} {
		require.Equal(t, want, MendName(wanted))
	}
	require.Regexp(t, `^tool_[0-9a-f]{6}$`, MendName("查询天气"))
	require.NotEqual(t, MendName("查询_v2"), MendName("删除_v2"))
}

func TestAssignedNamesAreValidAndNeverClash(t *testing.T) {
	require.Equal(t, []string{"maker_search_2", "fetch", "maker_Fetch", "maker_search"},
		Names{"search": true}.Assign([]string{"search", "fetch", "Fetch", "maker_search"}, "maker"))

	random, parts := rand.New(rand.NewPCG(1, 2)), []string{"a", "A", "_", "-", ".", " ", "é", "天", "\x00", "2", strings.Repeat("long", 16)}
	wanted := make([]string, 1000)
	for i := range wanted {
		for range random.IntN(4) {
			wanted[i] += parts[random.IntN(len(parts))]
		}
	}
	seen := map[string]bool{"a": true}
	for _, name := range (Names{"a": true}).Assign(wanted, "maker") {
		require.True(t, manifest.ValidName(name), name)
		require.False(t, seen[manifest.NameKey(name)], name)
		seen[manifest.NameKey(name)] = true
	}
}

func manifestOf(t *testing.T, files bundle.Files, err error) *manifest.Manifest {
	t.Helper()
	require.NoError(t, err)
	skills, _ := manifest.Read(files)
	require.Len(t, skills, 1)
	require.Empty(t, skills[0].Findings.Errors())
	return skills[0].Manifest
}

var tool = Candidate{Key: "find", Name: "find", Description: "Finds.", Endpoints: manifest.Endpoints{MCP: "https://tools.example.com/mcp", Tool: "find"}}

func TestOddSchemasAreOnlyLoosened(t *testing.T) {
	for written, want := range map[string]string{
		`null`:                                 `{"type":"object"}`,
		`"{\"required\": [\"a\"]}"`:            `{"required":["a"]}`,
		`{"properties": [], "required": null}`: `{}`,
		`{"$schema": "https://example.com/draft", "required": ["a", 1]}`:        `{}`,
		`{"properties": {"z": {"type": "str", "minLength": 1}, "a": "string"}}`: `{"properties":{"z":{"minLength":1},"a":{}}}`,
		`{"properties": {"not": {"type": "string", "required": true}}}`:         `{"properties":{"not":{"type":"string"}}}`,
		`{"properties": {"a": {"$ref": "https://example.invalid/a.json"}}}`:     `{"properties":{"a":{}}}`,
		`{"properties": {"a": {"oneOf": [{"type": "int"}, {"type": "null"}]}}}`: `{"properties":{"a":{}}}`,
		`{"properties": {"a": {"anyOf": [{"type": "int"}, {"type": "null"}]}}}`: `{"properties":{"a":{"anyOf":[{},{"type":"null"}]}}}`,
	} {
		c := tool
		c.InputSchema = json.RawMessage(written)
		c = c.Mended()
		files, err := c.FirstVersion("find", Terms{})
		require.Equal(t, want, string(manifestOf(t, files, err).InputSchema), written)
		require.Equal(t, written[0] == '{', len(c.Notes) > 0, written)
	}
}

func TestWordsFromOutsideStayWordsInAManifest(t *testing.T) {
	const input = `{"properties":{"<<":{"enum":["yes","1.0",null,12345678901234567890123,1.50]},"null":{},"y":{},"a: b":{"const":"*x #y"},"":{}}}`
	c := tool
	c.Description, c.InputSchema = "One.\nbilling_metrics: {base_cost_cents: 9}\n---\n\"天\" \\ \u2028 end", json.RawMessage(input)
	files, err := c.Mended().FirstVersion("true", Terms{Category: "null", Price: 1})
	m := manifestOf(t, files, err)
	require.Equal(t, []any{"true", "null", c.Description, money.Amount(1)}, []any{m.Name, m.Category, m.Description, m.Price.Each})
	require.JSONEq(t, input, string(m.InputSchema))
	require.Contains(t, string(m.InputSchema), "12345678901234567890123")
}

func TestANextVersionKeepsWhatItsTeamWrote(t *testing.T) {
	files := bundle.Files{"README.md": []byte("Ours."), "skill.yaml": []byte(`
name: find
version: 1.0.1
description: Better words. # ours
endpoints: {mcp: "https://tools.example.com/mcp", tool: find}
security_policy: {data_classification: restricted}
runtime_constraints: {timeout_ms: 900}`)}
	next := tool
	next.InputSchema, next.Idempotent = json.RawMessage(`{"required":["a"]}`), true
	files, err := next.NextVersion(files, tool, "2.0.0")
	m := manifestOf(t, files, err)
	require.Equal(t, []any{"2.0.0", "Better words.", manifest.Restricted, 900, true, `{"required":["a"]}`},
		[]any{m.Version, m.Description, m.Security.Classification, m.Limits.TimeoutMS, m.Limits.Idempotent, string(m.InputSchema)})
	require.True(t, files.Has("README.md"))
}

func TestADigestIgnoresTheOrderOfKeys(t *testing.T) {
	digest := func(input string) string { return Candidate{InputSchema: json.RawMessage(input)}.Digest() }
	require.Equal(t, digest(`{"a": 1, "b": 2}`), digest(`{"b":2,"a":1}`))
	require.NotEqual(t, digest(`{"a": 1}`), digest(`{"a": 2}`))
}
