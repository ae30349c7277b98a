package python

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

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
			measure(b, func() { requireData(b, `"a"`, run(mode.runner, echo, `{"text":"a"}`)) })
		})
	}
	found := run(newRunner(b, confined(), Config{}), skill("import sys\ndef run(): return sys.executable"), `{}`)
	for _, script := range []string{"pass", "import json"} {
		b.Run("cold_python3/"+script, func(b *testing.B) {
			measure(b, func() {
				require.NoError(b, exec.CommandContext(b.Context(), strings.Trim(string(found.Data), `"`), "-c", script).Run())
			})
		})
	}
}

// measure also reports percentiles, which other work on the machine moves less than the mean.
func measure(b *testing.B, once func()) {
	b.Helper()
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		once()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/10].Seconds()*1000, "p10-ms")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
}
