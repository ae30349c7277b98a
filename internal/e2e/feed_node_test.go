//go:build node

package e2e

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestNodeSkillsCommandInstallsFromAFeed(t *testing.T) {
	admin, token := feedMarket(t)
	server, err := url.Parse(admin.URL)
	require.NoError(t, err)
	// Each proxy hides one index, so that the command cannot fall back from a broken one.
	for _, hidden := range []string{"/.well-known/skills/", "/.well-known/agent-skills/"} {
		proxy := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, hidden) {
				http.NotFound(w, r)
				return
			}
			httputil.NewSingleHostReverseProxy(server).ServeHTTP(w, r)
		})
		project := t.TempDir()
		run := node(t, "add", strings.Replace(token.At("url"), admin.URL, proxy, 1), "--skill", "tidy", "pdf-tools", "--agent", "claude-code", "--yes")
		run.Args = append([]string{run.Path, filepath.Join(run.Dir, "node_modules/skills/bin/cli.mjs")}, run.Args[1:]...)
		run.Dir, run.Env = project, []string{"HOME=" + t.TempDir(), "DISABLE_TELEMETRY=1", "DO_NOT_TRACK=1"}
		out, err := run.CombinedOutput()
		require.NoError(t, err, "%s", out)

		for file, want := range map[string]string{"tidy/SKILL.md": tidyInstructions, "tidy/notes/风格 guide.md": "Be brief.", "pdf-tools/SKILL.md": "name: pdf-tools\n"} {
			content, err := os.ReadFile(filepath.Join(project, ".claude/skills", file))
			require.NoError(t, err, "%s", out)
			require.Contains(t, string(content), want)
		}
	}
}
