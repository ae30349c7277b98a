package cli_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/runner/wasm"
)

func TestTheGoTemplateBuildsAsItsReadmeSaysAndNeedsNoPython(t *testing.T) {
	// The user's own home has no compiled standard library.
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	u := newUser(t)
	require.Contains(t, u.run(0, "new", "greet", "--kind", "go").out, "GOOS=wasip1 GOARCH=wasm go build -C greet -o skill.wasm .\n")
	require.Contains(t, u.run(1, "validate", "greet").out, "Build it")

	readme, err := os.ReadFile("greet/README.md")
	require.NoError(t, err)
	build := exec.CommandContext(t.Context(), "sh", "-c", string(regexp.MustCompile(`(?m)^GOOS=.*$`).Find(readme)))
	build.Dir, build.Env = "greet", append(os.Environ(), "GOCACHE="+string(cache[:len(cache)-1]))
	said, err := build.CombinedOutput()
	require.NoError(t, err, "%s", said)

	t.Setenv("PATH", "")
	t.Setenv("SKILLYARD_PYTHON", "/no/python")
	require.NotContains(t, u.run(0, "validate", "greet").out, "warning")
	require.Contains(t, u.run(1, "try", "greet", "--input", `{"name": " "}`).err, "BLANK_NAME")

	require.NoError(t, os.WriteFile("greet/skill.wasm", []byte(wasm.Header), 0o600))
	require.Contains(t, u.run(1, "validate", "greet").out, "exports no _start()")
	require.Contains(t, u.run(1, "try", "greet", "--input", `{"name": "x"}`).err, "exports no _start()")
}
