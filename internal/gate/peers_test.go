package gate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExamplesCallTheSkillsOfTheSameUpload(t *testing.T) {
	g, files := newGate(t), map[string]string{
		"twice/skill.yaml": spec("twice", "dependencies: [double]\nexamples: [{input: {n: 1}, output: {n: 4}}, {input: {n: 1}, output: {n: 5}}]"),
		"twice/twice.py":   "from skillyard import execute_skill\ndef execute(i):\n    return execute_skill('double', execute_skill('double', i))\n",
	}
	for _, options := range []Options{{}, {Online: true}} {
		findings := check(t, g, options, files)
		require.Empty(t, findings.Errors())
		require.Contains(t, fmt.Sprintf("%#v", findings), "needs other skills that are not among these files: double")
	}

	files["double/skill.yaml"], files["double/double.py"] = spec("double", ""), double
	failed := check(t, g, Options{}, files).Errors()
	require.Len(t, failed, 1)
	require.Contains(t, failed[0].Reason, `Example 2 failed. It gave {"n":4`)

	files["double/skill.yaml"] = spec("double", "security_policy: {egress: [example.com]}")
	require.Contains(t, fmt.Sprintf("%#v", check(t, g, Options{}, files)), "because double needs the network")
}

func TestCallsThatWouldBeStoppedAreWarnedOf(t *testing.T) {
	files := map[string]string{"s0/skill.yaml": spec("s0", "runtime_constraints: {max_pending_sec: 60}"), "s0/s0.py": double}
	for i := 1; i <= 4; i++ {
		name := fmt.Sprint("s", i)
		files[name+"/skill.yaml"], files[name+"/"+name+".py"] = spec(name, fmt.Sprintf("dependencies: [s%d]", i-1)), double
	}
	warned := map[string]string{}
	for _, f := range check(t, newGate(t), Options{}, files) {
		warned[f.Rule] += f.File
	}
	require.Equal(t, "s4/skill.yaml", warned["dependency-depth"])
	require.Equal(t, "s1/skill.yaml", warned["dependency-answers-later"])
}
