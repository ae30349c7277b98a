//go:build eval

package search_test

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/search"
)

type evalTool struct {
	Name, Description string
	InputSchema       evalSchema `json:"input_schema"`
}

type evalSchema struct {
	Description string
	Enum        []any
	Properties  map[string]evalSchema
	Items       *evalSchema
}

type evalTask struct {
	Query    string
	Relevant []string
}

// TestEval reports nDCG@5 for each folder under SKILLYARD_EVAL_DATA that holds tools.jsonl and dev.jsonl.
func TestEval(t *testing.T) {
	root := os.Getenv("SKILLYARD_EVAL_DATA")
	require.NotEmpty(t, root, "set SKILLYARD_EVAL_DATA to the folder of retrieval sets")
	sets, err := filepath.Glob(filepath.Join(root, "*", "tools.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, sets, "no folder under %s holds a tools.jsonl", root)
	floors := map[string]float64{"toole": 0.53, "bfcl": 0.75}

	for _, path := range sets {
		name := filepath.Base(filepath.Dir(path))
		t.Run(name, func(t *testing.T) {
			tools := readLines[evalTool](t, path)
			tasks := readLines[evalTask](t, filepath.Join(filepath.Dir(path), "dev.jsonl"))
			index := search.NewIndex()
			for i, tool := range tools {
				index.Put(search.Document{ID: int64(i), Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema.text()})
			}
			sum := 0.0
			for _, task := range tasks {
				sum += ndcg5(index.Search(task.Query, nil), tools, task.Relevant)
			}
			mean := sum / float64(len(tasks))
			t.Logf("nDCG@5 %.3f over %d tasks and %d tools", mean, len(tasks), len(tools))
			require.GreaterOrEqual(t, mean, floors[name])
		})
	}
}

func ndcg5(hits []search.Hit, tools []evalTool, relevant []string) float64 {
	var gain, ideal float64
	for rank := range 5 {
		worth := 1 / math.Log2(float64(rank+2))
		if rank < len(hits) && slices.Contains(relevant, tools[hits[rank].ID].Name) {
			gain += worth
		}
		if rank < len(relevant) {
			ideal += worth
		}
	}
	return gain / ideal
}

func (s evalSchema) text() string {
	parts := []string{s.Description}
	for _, value := range s.Enum {
		if text, ok := value.(string); ok {
			parts = append(parts, text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		parts = append(parts, name, s.Properties[name].text())
	}
	if s.Items != nil {
		parts = append(parts, s.Items.text())
	}
	return strings.Join(parts, " ")
}

func readLines[T any](t *testing.T, path string) []T {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	var all []T
	for line := range strings.Lines(string(content)) {
		var value T
		require.NoError(t, json.Unmarshal([]byte(line), &value))
		all = append(all, value)
	}
	return all
}
