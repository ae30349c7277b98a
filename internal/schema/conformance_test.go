//go:build conformance

package schema_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/schema"
)

func dataFolder(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("SKILLYARD_EVAL_DATA")
	require.NotEmpty(t, dir, "set SKILLYARD_EVAL_DATA to the folder that holds jsonschema/ and mcp-tools.jsonl")
	return dir
}

type suiteGroup struct {
	Description string
	Schema      json.RawMessage
	Tests       []struct {
		Description string
		Data        json.RawMessage
		Valid       bool
	}
}

func readSuite(t *testing.T, draft string) (groups []suiteGroup) {
	t.Helper()
	for _, glob := range []string{"*.json", "optional/*.json"} {
		files, err := filepath.Glob(filepath.Join(dataFolder(t), "jsonschema", draft, glob))
		require.NoError(t, err)
		for _, file := range files {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			var more []suiteGroup
			require.NoError(t, json.Unmarshal(content, &more))
			groups = append(groups, more...)
		}
	}
	return groups
}

func TestOfficialSuite(t *testing.T) {
	for _, draft := range []string{"draft7", "draft2020-12"} {
		passed, total, remote := 0, 0, 0
		for _, group := range readSuite(t, draft) {
			raw := group.Schema
			var keywords map[string]json.RawMessage
			if draft == "draft7" && json.Unmarshal(raw, &keywords) == nil {
				keywords["$schema"] = json.RawMessage(`"http://json-schema.org/draft-07/schema#"`)
				raw, _ = json.Marshal(keywords)
			}
			compiled, err := schema.Compile(raw)
			if err != nil && bytes.Contains(raw, []byte("localhost:1234")) &&
				(strings.Contains(err.Error(), "leads outside") || strings.Contains(err.Error(), "names no draft")) {
				remote += len(group.Tests)
				continue
			}
			for _, test := range group.Tests {
				total++
				v, decodeErr := schema.Decode(test.Data)
				if err == nil && decodeErr == nil && (compiled.Validate(v) == nil) == test.Valid {
					passed++
				} else {
					t.Logf("%s fails: %s: %s (%v, %v)", draft, group.Description, test.Description, err, decodeErr)
				}
			}
		}
		t.Logf("%s: %d of %d, leaving out %d that need remote documents", draft, passed, total, remote)
		require.Positive(t, total)
		require.GreaterOrEqual(t, passed*100, total*99)
	}
}

func TestRealToolSchemas(t *testing.T) {
	content, err := os.ReadFile(filepath.Join(dataFolder(t), "mcp-tools.jsonl"))
	require.NoError(t, err)
	schemas, badDefaults := 0, 0
	for line := range bytes.Lines(content) {
		var tool struct {
			Name                      string
			InputSchema, OutputSchema json.RawMessage
		}
		require.NoError(t, json.Unmarshal(line, &tool))
		for _, raw := range []json.RawMessage{tool.InputSchema, tool.OutputSchema} {
			if raw == nil || string(raw) == "null" {
				continue
			}
			compiled, err := schema.Compile(raw)
			require.NoError(t, err, tool.Name)
			sample, err := schema.Decode(schema.Sample(raw))
			require.NoError(t, err, tool.Name)
			compiled.FillDefaults(sample)
			require.Empty(t, compiled.Validate(sample), "%s: %s", tool.Name, schema.Sample(raw))
			schemas++
			badDefaults += len(compiled.BadDefaults())
		}
	}
	t.Logf("%d schemas compile and accept their sample; %d defaults break their schema", schemas, badDefaults)
	require.Positive(t, schemas)
}
