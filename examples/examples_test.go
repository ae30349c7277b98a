package examples_test

import (
	"encoding/json"
	"log/slog"
	"os"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"skillyard/examples"
	"skillyard/internal/bundle"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/runner"
	"skillyard/internal/runner/python"
	"skillyard/internal/schema"
)

var limits = bundle.LimitsFor(1 << 20)

type testCase struct {
	Input, Output json.RawMessage
	Refusal       string
	Units         *int64
}

func TestEverySkillGivesItsOutputsInTheSandbox(t *testing.T) {
	runners := newRunners(t)
	cases := readCases(t)
	files, err := bundle.ReadFS(examples.Skills, limits)
	require.NoError(t, err)
	skills, findings := manifest.Read(files)
	require.Empty(t, findings)
	require.Len(t, skills, len(cases), "each skill has cases in testdata")
	peers := make([]runner.Peer, len(skills))
	for i, skill := range skills {
		peers[i].Runnable, err = runner.Unpublished(skill)
		require.NoError(t, err)
	}

	for _, skill := range skills {
		m := skill.Manifest
		t.Run(m.Name, func(t *testing.T) {
			require.Empty(t, skill.Findings)
			require.Equal(t, m.Name, skill.Root)
			require.NotEmpty(t, skill.Readme)
			require.Contains(t, m.Description, "Use when")
			require.LessOrEqual(t, utf8.RuneCountInString(m.Description), 120)
			require.NotEmpty(t, m.Examples)
			require.NotEmpty(t, cases[m.Name])

			for _, example := range m.Examples {
				check(t, runners, skill, testCase{Input: example.Input, Output: example.Output}, peers...)
			}
			for _, c := range cases[m.Name] {
				check(t, runners, skill, c, peers...)
			}
		})
	}
}

func TestTheWalkThroughSkillRuns(t *testing.T) {
	runners := newRunners(t)
	files, err := bundle.ReadFolder("manifest-repo", limits)
	require.NoError(t, err)
	skills, _ := manifest.Read(files)
	require.Len(t, skills, 1)
	check(t, runners, skills[0], testCase{
		Input:  json.RawMessage(`{"text": "to be or not to be"}`),
		Output: json.RawMessage(`{"words": 6, "most_frequent": ["to", "be", "or"]}`),
	})
}

func newRunners(t *testing.T) *runner.Set {
	runners, err := runner.New(runner.Config{Packages: python.Packages{IndexURL: "none"}, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(runners.Close)
	return runners
}

func check(t *testing.T, runners *runner.Set, skill manifest.Skill, want testCase, peers ...runner.Peer) {
	t.Helper()
	runnable, err := runner.Unpublished(skill)
	require.NoError(t, err)
	reply := runners.RunOnce(t.Context(), runnable, nil, conform(t, skill.Manifest.InputSchema, want.Input), peers...)
	if want.Refusal != "" {
		require.Equal(t, gateway.Refused, reply.Outcome, "%s: %v\n%s", want.Input, reply.Err, reply.Log)
		require.EqualValues(t, want.Refusal, reply.Err.Code)
		return
	}
	require.Equal(t, gateway.Succeeded, reply.Outcome, "%s: %v\n%s", want.Input, reply.Err, reply.Log)
	require.JSONEq(t, string(want.Output), string(conform(t, skill.Manifest.OutputSchema, reply.Data)))
	if want.Units != nil {
		require.Equal(t, want.Units, reply.Units)
	}
}

// conform fills in a value's defaults and requires it to fit the schema.
func conform(t *testing.T, source, raw json.RawMessage) json.RawMessage {
	t.Helper()
	compiled, err := schema.Compile(source)
	require.NoError(t, err)
	value, err := schema.Decode(raw)
	require.NoError(t, err)
	compiled.FillDefaults(value)
	require.Empty(t, compiled.Validate(value))
	filled, err := json.Marshal(value)
	require.NoError(t, err)
	return filled
}

func readCases(t *testing.T) (cases map[string][]testCase) {
	t.Helper()
	content, err := os.ReadFile("testdata/cases.yaml")
	require.NoError(t, err)
	var parsed any
	require.NoError(t, yaml.Unmarshal(content, &parsed))
	content, err = json.Marshal(parsed)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &cases))
	return cases
}
