package gate

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
	"skillyard/internal/runner"
	"skillyard/internal/runner/python"
)

func newGate(t testing.TB) *Gate {
	runners, err := runner.New(runner.Config{AllowEgress: []string{"127.0.0.1/32"}, Packages: python.Packages{IndexURL: "none"}, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(runners.Close)
	return New(runners)
}

func check(t testing.TB, g *Gate, options Options, files map[string]string) manifest.Findings {
	upload := bundle.Files{}
	for name, content := range files {
		upload[name] = []byte(content)
	}
	report, err := g.Check(t.Context(), upload, options)
	require.NoError(t, err)
	for _, f := range report.Findings() {
		require.True(t, f.File != "" && f.Line > 0 && f.Reason != "" && f.Fix != "", "%+v", f)
	}
	return report.Findings()
}

func places(findings manifest.Findings) (all []string) {
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s %s %s:%d", f.Severity, f.Rule, f.File, f.Line))
	}
	return all
}

func spec(name, more string) string {
	return fmt.Sprintf("name: %s\nversion: 1.0.0\ndescription: Do %[1]s. Use when testing %[1]s.\n%s", name, more)
}

const double = "def execute(i):\n    return {'n': i['n'] * 2, 'at': 'now'}\n"

func TestExamplesAreRunAndCompared(t *testing.T) {
	findings := check(t, newGate(t), Options{}, map[string]string{"double.py": double, "skill.yaml": spec("double", `
input_schema: {properties: {n: {type: integer, default: 1, description: A number.}}}
examples:
  - {input: {}, output: {n: 2.0}}
  - {input: {n: 2}, output: {n: 5}}`)})
	require.Equal(t, []string{"error example-failed skill.yaml:8"}, places(findings))
	require.Contains(t, findings[0].Reason, `not {"n":5}`)
}

func TestNothingIsSentAnywhereUnlessAsked(t *testing.T) {
	var requests atomic.Int32
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		http.Error(w, "down for repairs", http.StatusServiceUnavailable)
	}))
	defer upstream.Close()
	g, files := newGate(t), map[string]string{"skill.yaml": spec("remote", fmt.Sprintf("endpoints: {http: %q}\nexamples: [{input: {}}]\nhealth_probe: {url: %[1]q}", upstream.URL))}

	findings := check(t, g, Options{}, files)
	require.Equal(t, []string{"advice not-run skill.yaml:5", "advice not-run skill.yaml:6"}, places(findings))
	require.Equal(t, 100, findings.Score())
	require.Zero(t, requests.Load())

	findings = check(t, g, Options{Online: true}, files)
	require.Equal(t, []string{"error example-failed skill.yaml:5", "warning probe-failed skill.yaml:6"}, places(findings))
	require.Contains(t, findings[1].Reason, "down for repairs")
}

func TestACredentialIsAnErrorInCodeAndAWarningInProse(t *testing.T) {
	key := made("ghp_", 36)
	findings := check(t, newGate(t), Options{}, map[string]string{"skill.yaml": spec("double", ""), "double.py": double + "KEY = '" + key + "'\n", "README.md": "Set " + key})
	require.Equal(t, []string{"error credential double.py:3", "warning credential README.md:1"}, places(findings))
	require.NotContains(t, fmt.Sprintf("%#v", findings), key)
}

func TestAdviceLowersTheScoreAndStopsNothing(t *testing.T) {
	const remote = "endpoints: {http: 'https://example.com'}\n"
	wordy := strings.Repeat("Convert money between currencies. ", 4)
	findings := check(t, newGate(t), Options{}, map[string]string{
		"a/skill.yaml": "name: a\nversion: 1.0.0\ndescription: " + wordy + "\n" + remote +
			"input_schema: {required: [a, b, c, d], properties: {a: {properties: {b: {properties: {c: {}}}}}, b: {}, c: {}, d: {}}}",
		"b/skill.yaml": "name: b\nversion: 1.0.0\ndescription: Converts money between currencies. Use when converting.\n" + remote,
		"c/skill.yaml": "name: c\nversion: 1.0.0\ndescription: " + strings.Repeat("汇", 100) + "。使用时机：换钱。\n" + remote,
	})
	require.Equal(t, []string{
		"advice long-description a/skill.yaml:3", "advice no-use-when a/skill.yaml:3", "advice overlap a/skill.yaml:3",
		"advice many-required a/skill.yaml:5", "advice deep-nesting a/skill.yaml:5", "advice undocumented-parameter a/skill.yaml:5",
		"advice overlap b/skill.yaml:3",
	}, places(findings))
	require.Contains(t, findings[2].Reason, "much like b")
	require.Equal(t, 10, findings.Score())
}

func TestACycleIsFoundOffline(t *testing.T) {
	files := map[string]string{}
	for name, needs := range map[string]string{"a": "b", "b": "c", "c": "a", "d": "a"} {
		files[name+"/skill.yaml"], files[name+"/"+name+".py"] = spec(name, "dependencies: [{skill_name: "+needs+"}]"), double
	}
	errs := check(t, newGate(t), Options{}, files).Errors()
	require.Len(t, errs, 3)
	require.Contains(t, errs[0].Reason, "a → b → c → a")
}

// BenchmarkRepository checks 200 Python skills that each have an example.
func BenchmarkRepository(b *testing.B) {
	files := map[string]string{}
	for i := range 200 {
		name := fmt.Sprintf("skill_%d", i)
		files["manifests/"+name+"_v1.0.0.yaml"] = spec(name, "examples: [{input: {n: 2}, output: {n: 4}}]")
		files["executables/"+name+"_v1.0.0.py"] = double
	}
	for b.Loop() {
		require.Empty(b, check(b, newGate(b), Options{}, files).Errors())
	}
}
