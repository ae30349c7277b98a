package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/manifest"
)

func TestWrongValuesAreErrorsOnTheirLine(t *testing.T) {
	const web = "endpoints:\n  http: https://example.com\n  "
	for addition, want := range map[string]string{
		"level: L9":                                                               "L0, L1, L2, L3",
		"runtime_constraints: fast":                                               "must be a group of fields",
		"runtime_constraints:\n  timeout_ms: 2s":                                  "no unit",
		"runtime_constraints:\n  timeout_ms: 0":                                   "from 1 to 3600000",
		"runtime_constraints:\n  max_retries: 1.5":                                "whole number",
		"runtime_constraints:\n  memory_mb: 1e999999":                             "ordinary size",
		"runtime_constraints:\n  idempotent: maybe":                               "true or false",
		"rate_limit: 10/fortnight":                                                "10/minute",
		"runtime_constraints: {timeout_ms: 1}\ntimeout_seconds: 2":                "conflicts with",
		"runtime_constraints: {timeout_ms: 1}\nexecution_config: {timeout_ms: 2}": "conflicts with",
		"billing_metrics:\n  base_cost_cents: -1":                                 "below zero",
		"billing_metrics:\n  base_cost_cents: 0,5":                                "no unit or commas",
		"billing_metrics:\n  base_cost_cents: 0.00001":                            "four decimals",
		"billing_metrics:\n  base_cost_cents: .inf":                               "must be a number",
		"billing_metrics: {unit: per_x, max_units: 1000, base_cost_cents: 1e10}":  "one call cost more",
		"billing_metrics:\n  unit: monthly":                                       "per_call",
		"billing_metrics:\n  max_units: 2":                                        "price per call",
		"security_policy:\n  data_classification: secret":                         "confidential",
		"security_policy:\n  egress: [https://example.com/a]":                     "Name one host",
		"circuit_breaker:\n  failure_threshold: 1.5":                              "rate below 1",
		"fallback_skill: Greet":                                                   "this very skill",
		"fallback_on: [TIMEOUT]":                                                  "no fallback",
		"required_env_vars: [LD_PRELOAD]":                                         "the sandbox sets",
		"ignore_failure_for: [wave]":                                              "not a dependency",
		"dependencies: [{skill_name: a, min_version: 2.0.0, max_version: 1.*.*}]": "leaves no version",
		"version_policy: {range: soon}":                                           "not a range",
		"deprecation_date: 06/07/2027":                                            "2027-06-30",
		"business_priority: 7":                                                    "from 0 to 1",
		"sla: {availability: 101}":                                                "share of the time",
		"health_probe:\n  command: python greet.py | grep OK":                     "needs a shell",
		"health_probe:\n  command: python check.py":                               "not among the skill's files",
		"health_probe:\n  command: curl localhost":                                "does not run a Python file",
		"endpoints:\n  http: example.com/run":                                     "not a web address",
		"endpoints:\n  http: ''":                                                  "is missing",
		"endpoints:\n  http: https://me:pw@example.com":                           "user name or password",
		web + "headers: {X-Key: '${KEY}'}":                                        "not declared",
		web + "headers: {Host: other}":                                            "set by the gateway",
		web + `headers: {X-A: "a\r\nX-B: b"}`:                                     "line break",
		web + "oauth: {token_url: 'https://a', client_id: a, client_secret: abc}": "is written out",
		"steps:\n  - {id: a, skill: x}\n  - {id: a, skill: y}":                    "earlier step",
		"steps:\n  - {id: a}":                                                     `"steps.0.skill" is missing`,
		"input_schema:\n  type: string":                                           "must be object",
		"input_schema:\n  properties:\n    a: {type: text}":                       `Use "string"`,
		"input_schema:\n  properties:\n    a: {$ref: other.json}":                 "leads outside",
		"input_schema: {required: [a]}\nexamples:\n  - input: {b: 1}":             `"a" is required`,
		"output_schema: {required: [a]}\nfallback_data: {}":                       `"a" is required`,
		"version: 1.0.1":                                                          "given twice, first on line 2",
		"author: \"a\\0b\"":                                                       "NUL",
		"author: a\x00b":                                                          "NUL",
		"author: caf\xe9":                                                         "Save the file as UTF-8",
		"author:\u00a0me":                                                         "no-break space",
		"author: \x1b[1mme":                                                       "control character",
		"```":                                                                     "Markdown",
		"tags:\n\t- a":                                                            "not tabs",
		"---\nname: other":                                                        "more than one YAML document",
	} {
		finding := refusal(t, withCode(header+addition))
		require.Contains(t, finding.String(), want, addition)
		require.Equal(t, "skill.yaml", finding.File)
		require.Equal(t, 4+strings.Count(addition, "\n"), finding.Line, addition)
	}
}

func TestVersionsAreStrict(t *testing.T) {
	for written, fix := range map[string]string{
		"1.0": "Write 1.0.0.", "1.10": "Write 1.10.0.", "v2.1.0": "Write 2.1.0.", "01.0.0": "Write 1.0.0.",
		"1.0.0-beta": "Use three numbers and nothing else, such as 1.0.0.",
	} {
		finding := refusal(t, withCode(strings.Replace(header, "1.0.0", written, 1)))
		require.Equal(t, []any{2, "/version", fix}, []any{finding.Line, finding.Path, finding.Fix})
	}
}

func TestNames(t *testing.T) {
	for _, name := range []string{"two words", "../up", "..", "名字", strings.Repeat("a", 65)} {
		require.Equal(t, "/name", refusal(t, withCode(strings.Replace(header, "greet", name, 1))).Path)
	}
}

func TestUnknownFieldsNameTheNearest(t *testing.T) {
	for addition, want := range map[string]string{
		"categry: text":                         `"category"`,
		"inputSchema: {}":                       `"input_schema"`,
		"runtime_constraints:\n  timeout: 5":    `"timeout_ms"`,
		"billing_metrics:\n  base_cost_cent: 5": `"base_cost_cents"`,
		"requires_auth: true":                   `Move it under "security_policy"`,
	} {
		findings := sound(t, withCode(header+addition)).Findings
		require.Len(t, findings, 1)
		require.Equal(t, []any{manifest.Warning, 4 + strings.Count(addition, "\n")}, []any{findings[0].Severity, findings[0].Line})
		require.Contains(t, findings[0].Fix, want)
	}
}

func TestABadDefaultWarns(t *testing.T) {
	findings := sound(t, withCode(header+"input_schema:\n  properties:\n    n:\n      type: integer\n      default: many")).Findings
	require.Len(t, findings, 1)
	require.Equal(t, []any{"bad-default", 8}, []any{findings[0].Rule, findings[0].Line})
}

func TestEveryMistakeIsFoundInOnePass(t *testing.T) {
	require.Len(t, allFindings(withCode("name: greet\nversion: 1\nlevel: top\n")).Errors(), 3)
}
