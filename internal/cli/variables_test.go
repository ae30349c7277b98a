package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestTryAndOnlineChecksTakeDeclaredVariablesFromTheShell(t *testing.T) {
	u := newUser(t)
	u.write("look.yml", servertest.Spec("look", "1.0.0", "required_env_vars: [LOOK_KEY]\nexamples: [{input: {}, output: {size: 11, other: false}}]"))
	u.write("look.py", "import os\ndef execute(input_data):\n    return {'size': len(os.environ['LOOK_KEY']), 'other': 'LOOK_OTHER' in os.environ}\n")
	t.Setenv("LOOK_OTHER", "undeclared")
	require.Contains(t, u.run(1, "try", ".", "--input", "{}", "--json").out, "No value is set for LOOK_KEY")
	require.Contains(t, u.run(0, "validate", ".", "--online").out, "No value is set for LOOK_KEY")

	t.Setenv("LOOK_KEY", "from-a-test")
	require.JSONEq(t, `{"size": 11, "other": false}`, u.run(0, "try", ".", "--input", "{}").out)
	require.NotContains(t, u.run(0, "validate", ".", "--online").out, "not run")
	t.Setenv("LOOK_KEY", "another-length")
	require.Contains(t, u.run(1, "validate", ".", "--online").out, "Example 1 failed")
}
