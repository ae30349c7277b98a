//go:build eval

package openapi_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"

	"skillyard/internal/gateway"
	"skillyard/internal/schema"
)

func TestEvalPublicDocumentsImportAndSendValidRequests(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(os.Getenv("SKILLYARD_EVAL_DATA"), "openapi", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, files, "SKILLYARD_EVAL_DATA must hold a folder called openapi")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			document, err := os.ReadFile(file)
			require.NoError(t, err)
			s := serve(t, document, nil)
			operations, requests, unsampled := 0, 0, 0
			for _, item := range s.spec.Paths.Map() {
				operations += len(item.Operations())
			}
			require.GreaterOrEqual(t, len(s.skills)*10, operations*9, "%v", s.Skipped)
			for _, c := range s.Candidates {
				method, path, _ := strings.Cut(c.Key, " ")
				s.answer = honestAnswer(t, s.spec.Paths.Value(path).GetOperation(method), c.OutputSchema)
				before := requests
				for _, input := range samples(t, c.InputSchema) {
					if _, err := gateway.PrepareInput(s.skills[c.Key].Input, input); err != nil {
						unsampled++
						continue
					}
					_, reply := s.call(t, c.Key, string(input))
					require.Equal(t, gateway.Succeeded, reply.Outcome, "%s: %v", c.Key, reply.Err)
					requests++
				}
				require.Greater(t, requests, before, "no input could be made up for %s", c.Key)
				for _, note := range c.Notes {
					t.Logf("%s: %s", c.Key, note)
				}
			}
			t.Logf("%d of %d operations, %d valid requests, %d made-up inputs that the skill refused; skipped: %v",
				len(s.skills), operations, requests, unsampled, s.Skipped)
		})
	}
}

// samples makes up the least input, one more for each optional property, and one with them all.
func samples(t *testing.T, raw json.RawMessage) (inputs []json.RawMessage) {
	var root map[string]any
	require.NoError(t, json.Unmarshal(raw, &root))
	required, _ := root["required"].([]any)
	properties, _ := root["properties"].(map[string]any)
	sets := [][]any{required}
	all := slices.Clone(required)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !slices.Contains(required, any(name)) {
			sets, all = append(sets, append(slices.Clone(required), name)), append(all, name)
		}
	}
	if len(sets) > 2 {
		sets = append(sets, all)
	}
	for _, root["required"] = range sets {
		changed, err := json.Marshal(root)
		require.NoError(t, err)
		inputs = append(inputs, schema.Sample(changed))
	}
	return inputs
}

// honestAnswer is the operation's first success: the document's own example if it has one, or else a made-up value.
func honestAnswer(t *testing.T, operation *openapi3.Operation, output json.RawMessage) http.HandlerFunc {
	code := slices.Min(slices.Collect(maps.Keys(operation.Responses.Map())))
	status, err := strconv.Atoi(code)
	require.NoError(t, err)
	content := operation.Responses.Value(code).Value.Content
	media := content["application/json"]
	if media == nil {
		for contentType := range content {
			return reply(status, contentType, "some content")
		}
		return reply(status, "", "")
	}
	body := schema.Sample(output)
	for _, example := range media.Examples {
		body, err = json.Marshal(example.Value.Value)
		require.NoError(t, err)
	}
	return reply(status, "application/json", string(body))
}
