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
