package python

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkCall sets a warm call beside what it saves: starting the same Python, unconfined.
func BenchmarkCall(b *testing.B) {
	echo := skill("def run(text): return text")
	for _, mode := range []struct {
		name   string
		runner *Runner
	}{{"warm", newRunner(b, confined(), Config{})}, {"warm_sandbox_off", newRunner(b, unconfined(), Config{})}} {
		b.Run(mode.name, func(b *testing.B) {
			requireData(b, `"a"`, run(mode.runner, echo, `{"text":"a"}`))
			for b.Loop() {
				requireData(b, `"a"`, run(mode.runner, echo, `{"text":"a"}`))
			}
		})
	}
	found := run(newRunner(b, confined(), Config{}), skill("import sys\ndef run(): return sys.executable"), `{}`)
	for _, script := range []string{"pass", "import json"} {
		b.Run("cold_python3/"+script, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, exec.CommandContext(b.Context(), strings.Trim(string(found.Data), `"`), "-c", script).Run())
			}
		})
	}
}
