package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestTheReadmesCommandsWorkOnTheDemo(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	script := regexp.MustCompile("(?s)<!-- walk-through -->\n```sh\n(.*?)```").FindSubmatch(readme)
	require.NotNil(t, script)
	demo := st.Start(t, func(s *st.Setup) { s.Demo, s.AdminToken = true, "" })

	cmd := exec.CommandContext(t.Context(), "sh", "-e", "-c", string(script[1]))
	cmd.Dir = "../.."
	cmd.Env = append(os.Environ(), "SKILLYARD_URL="+demo.URL, "SKILLYARD_TOKEN="+regexp.MustCompile(`syt_\w+`).FindString(demo.Printed))
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), `{"items":[{"name":"word_stats"`)
	require.Contains(t, string(output), `"most_frequent":["to","be","or"]`)
	require.Regexp(t, `readers,First agent,word_stats,1\.0\.0,authors,1,1,0\.02,USD`, string(output))
}
