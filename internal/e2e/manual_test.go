package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

const checkout = "../.."

func manualPage(t *testing.T, path string) string {
	page, err := os.ReadFile(filepath.Join(checkout, path))
	require.NoError(t, err)
	return string(page)
}

func TestTheManualsWalkThroughsWorkOnTheDemo(t *testing.T) {
	t.Parallel()
	demo := st.Start(t, func(s *st.Setup) { s.Demo, s.AdminToken = true, "" })
	folder, program := t.TempDir(), st.Command(t)
	examples, err := filepath.Abs(filepath.Join(checkout, "examples"))
	require.NoError(t, err)
	require.NoError(t, os.Symlink(examples, filepath.Join(folder, "examples")))
	require.NoError(t, os.Symlink(program.Path, filepath.Join(folder, "skillyard")))
	environment := append(program.Env, "PATH="+folder+":"+os.Getenv("PATH"), "XDG_CONFIG_HOME="+folder, "XDG_CACHE_HOME="+folder)
	for _, line := range regexp.MustCompile(`export (\S+)`).FindAllStringSubmatch(demo.Printed, -1) {
		environment = append(environment, line[1])
	}

	for _, page := range []struct {
		path string
		want []string
	}{
		{"README.md", []string{`{"items":[{"name":"word_stats"`, `"most_frequent":["to","be","or"]`, `readers,First agent,word_stats,1.0.0,authors,1,1,0.02,USD`}},
		{"docs/for-agent-builders.md", []string{"loan_schedule", "check_experiment", `"queue":"shipping"`, `"tools":[{"name":"triage_ticket"`}},
		{"docs/for-skill-owners.md", []string{"Hello, world!", "greet 1.0.0: success", `"score":`}},
		{"docs/for-finance.md", []string{`"amount":"250.00"`, `"ok":true`, "cost_centre", "support.pdf"}},
		{"docs/for-operators.md", []string{"ok\n", `"ok":true`}},
	} {
		var script strings.Builder
		for _, block := range regexp.MustCompile("(?s)<!-- walk-through -->\n```sh\n(.*?)```").FindAllStringSubmatch(manualPage(t, page.path), -1) {
			script.WriteString(block[1])
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-e", "-c", script.String())
		cmd.Dir, cmd.Env = folder, environment
		output, err := cmd.CombinedOutput()
		assert.NoError(t, err, "%s: %s", page.path, output)
		for _, want := range page.want {
			assert.Contains(t, string(output), want, page.path)
		}
	}
}

func TestTheManualsLinksLeadSomewhereAndReachEveryPage(t *testing.T) {
	var (
		code     = regexp.MustCompile("(?s)```.*?```")
		link     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
		heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
		unspelt  = regexp.MustCompile(`[^\pL\d _-]`)
		linkedTo = map[string]bool{}
	)
	anchors := func(path string) (found []string) {
		for _, h := range heading.FindAllStringSubmatch(manualPage(t, path), -1) {
			found = append(found, strings.ReplaceAll(unspelt.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
		}
		return found
	}
	files, err := filepath.Glob(checkout + "/docs/*.md")
	require.NoError(t, err)
	var pages []string
	for _, file := range files {
		pages = append(pages, strings.TrimPrefix(file, checkout+"/"))
	}
	for _, page := range append(pages, "README.md") {
		for _, l := range link.FindAllStringSubmatch(code.ReplaceAllString(manualPage(t, page), ""), -1) {
			target := page
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(page), l[1])
				linkedTo[target] = true
			}
			if _, err := os.Stat(filepath.Join(checkout, target)); assert.NoError(t, err, page) && l[2] != "" {
				assert.Contains(t, anchors(target), l[2], "%s links to %s", page, target)
			}
		}
	}
	for _, page := range pages {
		assert.True(t, linkedTo[page], "nothing links to %s", page)
	}
}
