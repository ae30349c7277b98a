package gate

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStepsAreCheckedAgainstTheirSkills(t *testing.T) {
	findings := check(t, newGate(t), Options{}, map[string]string{
		"count/skill.yaml": spec("count", `endpoints: {http: "https://count.example/"}
output_schema: {additionalProperties: false, properties: {words: {type: integer}}}`),
		"both/skill.yaml": spec("both", `steps:
  - id: first
    skill: count
    input:
      text: "${steps.second.words}"
  - id: second
    if: "${steps.first.word > 1}"
    skill: count
output:
  n: "${steps.first.words +}"`),
	})
	require.ElementsMatch(t, []string{
		"error step-reference both/skill.yaml:8", "error step-reference both/skill.yaml:10", "error step-expression both/skill.yaml:13",
	}, places(findings.Errors()))
}

func TestAWorkflowHasOnlyWhatItCanHonour(t *testing.T) {
	findings := check(t, newGate(t), Options{}, map[string]string{
		"inner/skill.yaml": spec("inner", `steps: [{id: check, approval: {role: Agent}}]
runtime_constraints:
  max_retries: 1
  cache_ttl_sec: 60`),
		"outer/skill.yaml": spec("outer", `steps: [{id: first, skill: inner}]`),
	})
	require.ElementsMatch(t, []string{
		"error approval-role inner/skill.yaml:4", "error workflow-setting inner/skill.yaml:6", "error workflow-setting inner/skill.yaml:7",
		"error step-answers-later outer/skill.yaml:4",
	}, places(findings.Errors()))
}

func TestOnlyStepsWithoutAnApprovalHaveABreaker(t *testing.T) {
	const breaker = `
circuit_breaker:
  failure_threshold: 5
  reset_timeout_sec: 10`
	findings := check(t, newGate(t), Options{}, map[string]string{
		"asks/skill.yaml": spec("asks", `steps: [{id: check, approval: {role: owner}}]`+breaker),
	})
	require.ElementsMatch(t, []string{"error workflow-setting asks/skill.yaml:6", "error workflow-setting asks/skill.yaml:7"}, places(findings.Errors()))

	findings = check(t, newGate(t), Options{}, map[string]string{
		"inner/skill.yaml": spec("inner", `endpoints: {http: "https://example.com/run"}`),
		"outer/skill.yaml": spec("outer", `steps: [{id: first, skill: inner}]`+breaker),
	})
	require.Empty(t, findings.Errors())
}
