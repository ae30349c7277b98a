package manifest_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/Masterminds/semver/v3"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"skillyard/internal/manifest"
	"skillyard/internal/money"
)

func TestDefaults(t *testing.T) {
	require.Equal(t, &manifest.Manifest{
		Name: "greet", Version: "1.0.0", Description: "Say hello.", Kind: manifest.Python,
		InputSchema: json.RawMessage(`{"type":"object"}`), OutputSchema: json.RawMessage(`{"type":"object"}`),
		Entry:        manifest.Entry{File: "greet.py", Function: "greet", Convention: manifest.Keywords},
		Limits:       manifest.Limits{TimeoutMS: 30_000, MemoryMB: 512},
		Security:     manifest.Security{Classification: manifest.Internal},
		Breaker:      manifest.Breaker{Failures: 5, WindowMS: 60_000, ResetSec: 30, HalfOpen: 1},
		FailureCodes: []string{"INTERNAL_ERROR", "*_FAILED", "*TIMEOUT"},
	}, clean(t, withCode(header+"tags:\nbilling_metrics:\n")))
}

func TestPolicies(t *testing.T) {
	m := clean(t, withCode(header+`
level: l2
security_policy: {requires_auth: yes, allowed_roles: [designer], data_classification: Restricted, egress: [API.example.com, "db:5432", "[::1]:80"]}
required_env_vars: [API_KEY]
prerequisites: [config.llm.api_key]
circuit_breaker: {failure_threshold: 3, half_open_threshold: 2, fallback_strategy: return_empty, fallback_data: {items: []}}
fallback_skill: greet_simply
fallback_on: [TIMEOUT]
failure_codes: ["DB_*"]
estimated_cost: {token_usage: 1, compute_ms: 2, network_ms: 3}
sla: {availability: 99.9%, p99_ms: 250}
business_priority: high
examples: [{input: {name: Ada}, output: {}}]
version_policy: {strategy: semver_range, range: ^1.0.0, fallback: greet_v0.9.0}
deprecation_date: 2027-06-30
dependencies: [wave, {skill_name: bow, min_version: 1.2.0, max_version: 1.x}]
ignore_failure_for: [wave]
`))
	require.Equal(t, "L2", m.Level)
	require.Equal(t, manifest.Security{
		RequiresAuth: true, AllowedRoles: []string{"designer"}, Classification: manifest.Restricted,
		Egress: []string{"api.example.com", "db:5432", "[::1]:80"},
	}, m.Security)
	require.Equal(t, []string{"API_KEY", "CONFIG_LLM_API_KEY"}, m.EnvVars)
	require.Equal(t, manifest.Breaker{Failures: 3, WindowMS: 60_000, ResetSec: 30, HalfOpen: 2}, m.Breaker)
	require.Equal(t, manifest.Fallback{Strategy: "return_empty", Data: json.RawMessage(`{"items":[]}`), Skill: "greet_simply", On: []string{"TIMEOUT"}}, m.Fallback)
	require.Equal(t, []string{"DB_*"}, m.FailureCodes)
	require.Equal(t, manifest.EstimatedCost{Tokens: 1, ComputeMS: 2, NetworkMS: 3}, m.EstimatedCost)
	require.Equal(t, manifest.SLA{Availability: 0.999, P99MS: 250}, m.SLA)
	require.Equal(t, new(0.75), m.Priority)
	require.Equal(t, []manifest.Example{{Input: json.RawMessage(`{"name":"Ada"}`), Output: json.RawMessage(`{}`)}}, m.Examples)
	require.Equal(t, manifest.VersionPolicy{Strategy: manifest.SemverRange, Range: "^1.0.0", Fallback: "0.9.0"}, m.VersionPolicy)
	require.Equal(t, "2027-06-30", m.DeprecationDate)
	require.Equal(t, []manifest.Dependency{{Skill: "wave", IgnoreFailure: true}, {Skill: "bow", MinVersion: "1.2.0", MaxVersion: "1.*"}}, m.Dependencies)

	allowed, err := semver.NewConstraint(m.Dependencies[1].Range())
	require.NoError(t, err)
	for version, want := range map[string]bool{"1.1.9": false, "1.2.0": true, "1.99.3": true, "2.0.0": false} {
		require.Equal(t, want, allowed.Check(semver.MustParse(version)), version)
	}
}

func TestAliasesMeanTheSame(t *testing.T) {
	want := clean(t, withCode(header+`category: text
runtime_constraints: {timeout_ms: 1500, max_retries: 2, retry_backoff_ms: 20, rate_limit: 10/minute}
circuit_breaker: {failure_threshold: 2, fallback_skill: wave}
dependencies: [wave]`))
	for _, spelling := range []string{
		`domain: text
timeout_seconds: 1.5
retry_policy: {max_attempts: 3, backoff_base_ms: 20}
rate_limit: {requests_per_minute: 10}
circuit_breaker: {failure_threshold: 2}
fallback_skill: wave
requires: [wave]`,
		`category: text
execution_config:
  timeout_ms: "1500"
  max_retries: 2
  retry_backoff_ms: 20
  rate_limit: 10 per min
  circuit_breaker: {failure_threshold: 2}
  fallback_skill: wave
  dependencies: [{skill_name: wave}]`,
	} {
		require.Equal(t, want, clean(t, withCode(header+spelling)))
	}
}

func TestEndpointCredentials(t *testing.T) {
	m := clean(t, files("skill.yaml", header+`required_env_vars: [KEY, SECRET]
endpoints:
  mcp: https://example.com/mcp
  tool: say hello
  headers:
    x-api-key: Key ${KEY}
  oauth:
    token_url: https://example.com/token
    client_id: app
    client_secret: ${SECRET}
    scopes: read write`))
	require.Equal(t, manifest.Endpoints{
		MCP: "https://example.com/mcp", Tool: "say hello", Headers: map[string]string{"X-Api-Key": "Key ${KEY}"},
		OAuth: manifest.OAuth{TokenURL: "https://example.com/token", ClientID: "app", ClientSecret: "${SECRET}", Scopes: []string{"read", "write"}},
	}, m.Endpoints)
	require.Equal(t, "Key <KEY> $5", manifest.Expand("Key ${KEY} $5", func(name string) string { return "<" + name + ">" }))
}

func TestSteps(t *testing.T) {
	m := clean(t, files("greet.yaml", header+`steps:
  - {id: split, skill: split_sentences, input: {text: "${input.text}"}}
  - id: check
    if: "${size(steps.split.sentences) > 20}"
    approval: {role: owner, message: Go on?}
output: {count: "${size(steps.split.sentences)}"}`))
	require.Equal(t, manifest.Steps, m.Kind)
	require.Equal(t, []manifest.Step{
		{ID: "split", Skill: "split_sentences", Input: json.RawMessage(`{"text":"${input.text}"}`)},
		{ID: "check", If: "${size(steps.split.sentences) > 20}", Approval: manifest.Approval{Role: "owner", Message: "Go on?"}},
	}, m.Steps)
	require.Equal(t, []manifest.Dependency{{Skill: "split_sentences"}}, m.Dependencies)
	require.JSONEq(t, `{"count":"${size(steps.split.sentences)}"}`, string(m.Output))
}

func TestPricesAreExact(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		millionths := rapid.Int64Range(0, int64(money.Max)).Draw(r, "millionths")
		spec := fmt.Sprintf("%sbilling_metrics: {base_cost_cents: %d.%04d}", header, millionths/10_000, millionths%10_000)
		skills, _ := manifest.Read(withCode(spec))
		require.Empty(r, skills[0].Findings)
		require.Equal(r, money.Amount(millionths), skills[0].Manifest.Price.Each)
	})
}

func TestAPricePerSecondIsHeldForTheTimeout(t *testing.T) {
	m := clean(t, withCode(header+"timeout_seconds: 2.5\nbilling_metrics: {unit: per_second, base_cost_cents: 1e-2}"))
	require.Equal(t, money.Price{Unit: money.PerSecond, Each: 100, MaxUnits: 3}, m.Price)
}
