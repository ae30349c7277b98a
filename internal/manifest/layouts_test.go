package manifest_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/manifest"
	"skillyard/internal/money"
)

func TestManifestRepository(t *testing.T) {
	m := clean(t, example(t, "manifest-repo"))
	require.Equal(t, manifest.Entry{File: "executables/word_stats_v1.0.0.py", Function: "word_stats", Convention: manifest.Keywords}, m.Entry)
	require.Equal(t, money.Price{Unit: money.PerCall, Each: 2 * money.Cent, MaxUnits: 1}, m.Price)
	require.Equal(t, manifest.RateLimit{Calls: 600, PerSeconds: 60, Burst: 600}, m.Limits.Rate)
	require.Equal(t, manifest.Probe{File: m.Entry.File, Args: []string{"--test"}, StdoutContains: "HEALTH_OK"}, m.Probe)
	require.Equal(t, manifest.Public, m.Security.Classification)
}

func TestHTTPSkill(t *testing.T) {
	m := clean(t, example(t, "http"))
	require.Equal(t, manifest.HTTP, m.Kind)
	require.Equal(t, "http://127.0.0.1:9000/render", m.Endpoints.HTTP)
	require.Equal(t, money.Price{Unit: "per_image", Each: 5000, MaxUnits: 4}, m.Price)
	require.Equal(t, manifest.Breaker{FailureRate: 0.15, WindowMS: 300_000, ResetSec: 30, HalfOpen: 1}, m.Breaker)
	require.Equal(t, manifest.ReturnCached, m.Fallback.Strategy)
	require.Equal(t, "http://127.0.0.1:9000/health", m.Probe.URL)
}

func TestSpecAndCode(t *testing.T) {
	skills, findings := manifest.Read(example(t, "spec-and-code"))
	require.Empty(t, findings)
	require.Len(t, skills, 2)
	longest, split := skills[0], skills[1]
	require.Empty(t, append(longest.Findings, split.Findings...))
	require.Equal(t, []string{"longest_sentence.py", "longest_sentence.yml"}, longest.Files.Paths())
	require.Equal(t, manifest.Execute, longest.Manifest.Entry.Convention)
	require.Equal(t, ">=1.0.0, <=1.*.*", longest.Manifest.Dependencies[0].Range())
	require.Equal(t, manifest.Limits{TimeoutMS: 2000, MemoryMB: 512, MaxRetries: 1, RetryBackoffMS: 50}, split.Manifest.Limits)
	require.Equal(t, 60, split.Manifest.Breaker.ResetSec)
}

func TestDescriptorFolder(t *testing.T) {
	skill := sound(t, example(t, "descriptor"))
	m := skill.Manifest
	require.Equal(t, []string{"geo.distance.v1", "两地距离", "2.1.0"}, []string{m.Name, m.Title, m.Compatibility})
	require.Equal(t, manifest.Entry{File: "main.py", Convention: manifest.Script, Requirements: "requirements.txt"}, m.Entry)
	require.Equal(t, manifest.RateLimit{Calls: 120, PerSeconds: 60, Burst: 20}, m.Limits.Rate)
	require.JSONEq(t, string(skill.Files["input_schema.json"]), string(m.InputSchema))
	require.Len(t, skill.Findings, 1)
	require.Equal(t, "dockerfile", skill.Findings[0].Rule)
	require.Contains(t, skill.Files, "tests/test_distance.py")

	file, line := skill.Locate("/input_schema/properties/unit")
	require.Equal(t, []any{"input_schema.json", 8}, []any{file, line})
	file, line = skill.Locate("/name")
	require.Equal(t, []any{"skill_descriptor.json", 2}, []any{file, line})
}

func TestParametersStyle(t *testing.T) {
	skill := sound(t, example(t, "params"))
	m := skill.Manifest
	require.Equal(t, manifest.Entry{File: "check_iban.py", Function: "check_iban", Convention: manifest.Params}, m.Entry)
	require.Equal(t, "finance", m.Category)
	require.Equal(t, 5000, m.Limits.TimeoutMS)
	require.Equal(t, 15, skill.Finding(manifest.Advice, "rule", "/input_schema/properties/iban/missing", "Reason.", "Fix.").Line)
}

func TestEveryExampleSurvivesStorageAndASecondReading(t *testing.T) {
	skills, findings := manifest.Read(example(t, ""))
	require.Empty(t, findings)
	require.Len(t, skills, 7)
	for _, skill := range skills {
		again := sound(t, skill.Files)
		require.Equal(t, skill.Manifest, again.Manifest)
		require.Equal(t, skill.Files.Digest(), again.Files.Digest())

		stored, err := json.Marshal(skill.Manifest)
		require.NoError(t, err)
		var loaded manifest.Manifest
		require.NoError(t, json.Unmarshal(stored, &loaded))
		require.Equal(t, *skill.Manifest, loaded)
	}
}

func TestFromParts(t *testing.T) {
	spec := strings.Replace(header, "greet", "text.Greet-2", 1) + "health_probe: {command: 'python /srv/text_greet_2_v1.0.0.py \"a b\"'}\n"
	m := clean(t, manifest.FromParts([]byte(spec), []byte("def text_greet_2(): pass"), []byte("idna\n")))
	require.Equal(t, manifest.Entry{File: "main.py", Function: "text_greet_2", Convention: manifest.Keywords, Requirements: "requirements.txt"}, m.Entry)
	require.Equal(t, manifest.Probe{File: "main.py", Args: []string{"a b"}}, m.Probe)

	require.Equal(t, manifest.HTTP, clean(t, manifest.FromParts([]byte("---\n"+header+remote+"---\n"), nil, nil)).Kind)
	descriptor := example(t, "descriptor")
	require.Equal(t, manifest.Script, clean(t, manifest.FromParts(descriptor["skill_descriptor.json"], descriptor["main.py"], nil)).Entry.Convention)
	require.Equal(t, manifest.Instructions, clean(t, manifest.FromParts(example(t, "skill-md")["incident-summary/SKILL.md"], nil, nil)).Kind)
}

func TestConventionFollowsTheCode(t *testing.T) {
	for source, want := range map[string]manifest.Convention{
		code + "def execute(input_data): pass":              manifest.Execute,
		"\ufeffasync def execute (x):\r\n    pass":          manifest.Execute,
		"'''\ndef execute(x): in a docstring\n'''\n" + code: manifest.Keywords,
		"class Job:\n    def execute(self): pass\n" + code:  manifest.Keywords,
		"from db import execute\n" + code:                   manifest.Keywords,
		"def execute_all(): pass\ngreet = execute_all\n":    manifest.Keywords,
		"from impl import (\n    other,\n    greet,\n)\n":   manifest.Keywords,
	} {
		require.Equal(t, want, clean(t, files("skill.yaml", header, "greet.py", source)).Entry.Convention, source)
	}
}

func TestWhatRuns(t *testing.T) {
	both := sound(t, withCode(header+remote))
	require.Equal(t, manifest.Python, both.Manifest.Kind)
	require.Equal(t, "unused-endpoint", both.Findings[0].Rule)

	require.Equal(t, manifest.HTTP, sound(t, files("skill.yaml", header+remote, "main.py", "serve()")).Manifest.Kind)
	require.Equal(t, "handler.py", clean(t, files("skill.yaml", header, "handler.py", code, "util.py", "")).Entry.File)
	require.Equal(t, "greet", clean(t, files("skill.yaml", header+"endpoints: {mcp: https://example.com/mcp}")).Endpoints.Tool)
	require.Equal(t, "out/a.wasm", clean(t, files("x/skill.yaml", header+"module: ./out/a.wasm", "x/out/a.wasm", "\x00asm\x01\x00\x00\x00")).Module)
	require.Equal(t, manifest.Instructions, clean(t, files("skill.yaml", header, "SKILL.md", "# Greet")).Kind)

	require.Equal(t, "nothing-to-run", refusal(t, files("skill.yaml", header)).Rule)
	require.Equal(t, "nothing-to-run", refusal(t, files("greet.yaml", header)).Rule)
	require.Contains(t, refusal(t, files("skill.yaml", header, "greet.py", "def hello(): pass")).Reason, "neither greet(…) nor execute")
	require.Contains(t, refusal(t, files("skill.yaml", header, "a.py", code, "b.py", code)).Reason, "could be the skill's code")
	require.Contains(t, refusal(t, files("skill.yaml", header+"module: a.wasm", "a.wasm", "text")).Reason, "not a WebAssembly")
	require.Contains(t, refusal(t, files("skill.yaml", header+remote+"execution_mode: edge")).Reason, "no code")
	require.Equal(t, "No skill was found.", refusal(t, files("greet.py", code)).Reason)
}

func TestNameKey(t *testing.T) {
	require.Equal(t, "geodistancev1", manifest.NameKey("Geo.Distance_v-1"))
}
