//go:build eval

package search_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/manifest"
	"skillyard/internal/search"
)

const folds = 5

type evalTool struct {
	Name, Description string
	InputSchema       json.RawMessage `json:"input_schema"`
}

type evalTask struct {
	Query    string
	Relevant []string
}

type evalSet struct {
	tools []evalTool
	tasks []evalTask
}

// TestEval reports nDCG@5 for each folder under SKILLYARD_EVAL_DATA that holds tools.jsonl and dev.jsonl.
func TestEval(t *testing.T) {
	root := os.Getenv("SKILLYARD_EVAL_DATA")
	require.NotEmpty(t, root, "set EVAL_DATA to the folder of retrieval sets")
	paths, err := filepath.Glob(filepath.Join(root, "*", "tools.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "no folder under %s holds a tools.jsonl", root)
	floors := map[string]struct{ before, learned float64 }{"toole": {0.53, 0.77}, "bfcl": {0.75, 0.84}}

	for _, path := range paths {
		name := filepath.Base(filepath.Dir(path))
		t.Run(name, func(t *testing.T) {
			set := evalSet{readLines[evalTool](t, path), readLines[evalTask](t, filepath.Join(filepath.Dir(path), "dev.jsonl"))}
			fmt.Printf("%s: nDCG@5 over %d tasks and %d tools\n", name, len(set.tasks), len(set.tools))
			var curve [folds]float64
			for fifths := range folds {
				curve[fifths] = set.score(fifths)
			}
			// The curve is close to straight against the logarithm of the tasks learned.
			all := curve[4] + (curve[4]-curve[2])*math.Log2(5.0/4)
			fmt.Printf("  before any use          %.3f\n", curve[0])
			for fifths := 1; fifths < folds; fifths++ {
				fmt.Printf("  learned from %d/5        %.3f\n", fifths, curve[fifths])
			}
			fmt.Printf("  from all, extrapolated  %.3f\n", all)
			require.GreaterOrEqual(t, curve[0], floors[name].before)
			require.GreaterOrEqual(t, all, floors[name].learned)
		})
	}
}

// score tests each fifth of the tasks in turn, after one team has taught some of the other fifths.
func (s evalSet) score(fifths int) float64 {
	index := search.NewIndex()
	for id, tool := range s.tools {
		index.Put(search.DocumentOf(int64(id), &manifest.Manifest{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema}))
	}
	sum := 0.0
	for tested := range folds {
		lessons := map[string]search.Lesson{}
		for i, task := range s.tasks {
			if distance := (i - tested + folds) % folds; distance > 0 && distance <= fifths {
				for _, name := range task.Relevant {
					lessons[name] = lessons[name].Add(1, search.TermsOf(task.Query))
				}
			}
		}
		for id, tool := range s.tools {
			index.Teach(int64(id), lessons[tool.Name].Terms())
		}
		for i := tested; i < len(s.tasks); i += folds {
			sum += s.ndcg5(index.Search(s.tasks[i].Query, nil), s.tasks[i].Relevant)
		}
	}
	return sum / float64(len(s.tasks))
}

func (s evalSet) ndcg5(hits []search.Hit, relevant []string) float64 {
	var gain, ideal float64
	for rank := range 5 {
		worth := 1 / math.Log2(float64(rank+2))
		if rank < len(hits) && slices.Contains(relevant, s.tools[hits[rank].ID].Name) {
			gain += worth
		}
		if rank < len(relevant) {
			ideal += worth
		}
	}
	return gain / ideal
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
