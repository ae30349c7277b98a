package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
)

func TestOverridesFollowTheManifestsRules(t *testing.T) {
	declared := &manifest.Manifest{Limits: manifest.Limits{TimeoutMS: 100, Rate: manifest.RateLimit{Calls: 1, PerSeconds: 1, Burst: 1}}, Breaker: manifest.Breaker{Failures: 5}}
	overrides, err := manifest.Overrides{"max_concurrency": "3", "reset_timeout_sec": "9"}.With(manifest.Overrides{
		"timeout_ms": " 2500.0 ", "max_retries": "2", "rate_limit": "None", "failure_threshold": "0.25", "max_concurrency": "",
		"memory_mb": "64", "rolling_window_ms": "5000", "half_open_threshold": "4",
	}, &manifest.Manifest{Kind: manifest.Python})
	require.NoError(t, err)
	require.Equal(t, "2500", overrides["timeout_ms"])
	tuned := overrides.Over(declared)
	require.Equal(t, manifest.Limits{TimeoutMS: 2500, MemoryMB: 64, MaxRetries: 2, RetryBackoffMS: 100}, tuned.Limits)
	require.Equal(t, manifest.Breaker{FailureRate: 0.25, WindowMS: 5000, ResetSec: 9, HalfOpen: 4}, tuned.Breaker)
	require.Equal(t, 100, declared.Limits.TimeoutMS)

	for given, says := range map[string]string{
		"timeout_ms=0": "from 1 to 3600000", "timeout_ms=2 s": "no unit", "timeout_ms=1e999999": "ordinary size", "max_retries=11": "from 0 to 10",
		"rate_limit=fast": "10/minute", "failure_threshold=1.5": "a rate below 1", "memory_mb=64": "no effect", "price=0": "These can: timeout_ms",
	} {
		name, value, _ := strings.Cut(given, "=")
		_, err := overrides.With(manifest.Overrides{name: value}, &manifest.Manifest{Kind: manifest.HTTP})
		require.ErrorContains(t, err, says, given)
	}
}

func TestReviseEditsEveryLayout(t *testing.T) {
	const (
		code     = "def greet(who): return {}\n"
		schema   = `{"type": "object", "properties": {"who": {"type": "string", "maxLength": 12345678901234567890}}}`
		yamlSpec = "# Mine.\nname: greet\nversion: 1.0.0\ndescription: Use when: greeting\n"
		sentence = `Say "hi": 你好 # loudly.`
	)
	for name, files := range map[string]map[string]string{
		"yaml":        {"skill.yaml": yamlSpec + "input_schema: " + schema, "greet.py": code},
		"windows":     {"skill.yaml": "\uFEFF" + strings.ReplaceAll(yamlSpec, "\n", "\r\n") + "parameters_schema: " + schema, "greet.py": code},
		"schema file": {"skill.yaml": yamlSpec, "input_schema.json": schema, "greet.py": code},
		"json":        {"skill.json": `{"name": "greet", "version": "1.0.0", "description": "Greet.", "input_schema": ` + schema + `}`, "greet.py": code},
		"repository":  {"manifests/greet_v1.0.0.yaml": yamlSpec + "input_schema: " + schema, "skills/greet_v1.0.0.py": code},
		"markdown":    {"SKILL.md": "---\nname: greet\ndescription: Greet.\nmetadata:\n  version: '1.0'\n---\n# Mine.\n"},
	} {
		t.Run(name, func(t *testing.T) {
			given := bundle.Files{}
			for file, content := range files {
				given["greet/"+file] = []byte(content)
			}
			revised, err := manifest.Revise(given, "1.0.1", manifest.Revision{Description: sentence})
			require.NoError(t, err)
			if name != "markdown" {
				revised, err = manifest.Revise(revised, "1.0.1", manifest.Revision{Parameter: "who", Description: "A name."})
				require.NoError(t, err)
			}
			skills, _ := manifest.Read(revised)
			require.NoError(t, skills[0].Findings.Refusal())
			m := skills[0].Manifest
			require.Equal(t, []string{"1.0.1", sentence}, []string{m.Version, m.Description})
			if name != "markdown" {
				require.Contains(t, string(m.InputSchema), `{"type":"string","maxLength":12345678901234567890,"description":"A name."}`)
			}
			if name != "json" {
				require.Contains(t, string(revised[skills[0].Source]), "# Mine.")
			}
		})
	}
}

func TestReviseLeavesASharedSchemaAlone(t *testing.T) {
	spec := "name: a\nversion: 1.0.0\ndescription: A.\nendpoints: {http: 'https://a.example'}\ninput_schema:\n  properties: {from: &day {type: string}, to: *day}\n"
	for _, parameter := range []string{"from", "to", "gone"} {
		_, err := manifest.Revise(bundle.Files{"skill.yaml": []byte(spec)}, "1.0.1", manifest.Revision{Parameter: parameter, Description: "A day."})
		require.ErrorContains(t, err, "by hand")
	}
}
