//go:build promtool

package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/notify"
	st "skillyard/internal/servertest"
)

func TestPromtoolAcceptsTheRulesAndAScrape(t *testing.T) {
	const folder = "../../deploy/prometheus/"
	promtool := func(input string, args ...string) {
		cmd := exec.CommandContext(t.Context(), "promtool", args...)
		cmd.Stdin = strings.NewReader(input)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	promtool("", "check", "rules", "--lint-fatal", folder+"alerts.yml")
	promtool("", "test", "rules", folder+"alerts_test.yml")

	s := st.Start(t)
	s.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1").Invoke("echo", st.Object{})
	require.NoError(t, s.Running.App.QuietChange(t.Context(), authz.System(), func(ch *core.Change) error { return ch.Enqueue(notify.Mail{}) }))
	_, scraped := scrape(t, s, s.Token)
	promtool(scraped, "check", "metrics")
	rules, err := os.ReadFile(folder + "alerts.yml")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`skill(yard)?_\w+`).FindAllString(string(rules), -1) {
		require.Contains(t, scraped, "\n"+name+"{", "a rule reads a series that is not served")
	}
}
