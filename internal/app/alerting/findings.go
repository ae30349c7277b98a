package alerting

import (
	"fmt"
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/health"
)

// finding is a rule that a version breaks now. Its level is "" if there is none.
type finding struct {
	level     alert.Level
	versionID int64
	summary   string
	byProbe   bool
	// slow is true if the orange rule is broken, whatever the level.
	slow bool
	// answering is true if its calls say that it is up.
	answering bool
	// onlySchema is true if the errors would be few enough without the schema violations.
	onlySchema bool
}

func allFailed(c health.Counts) bool { return c.Calls > 0 && c.Errors == c.Calls }

func over(errors, calls int64, percent float64) bool {
	return 100*float64(errors) > percent*float64(calls)
}

func (e *evidence) yellow(m health.Measure) bool {
	return over(m.Errors, m.Calls, e.rules.YellowPercent)
}

func (e *evidence) orange(m health.Measure) bool {
	return over(m.Errors, m.Calls, e.rules.OrangePercent) && m.Latency.Percentile(95) > e.rules.OrangeP95()
}

// worstErrors leaves canaries out: their release is judged, and reported, on its own.
func (e *evidence) worstErrors() (worst finding) {
	for _, v := range e.versions {
		if !v.Serving {
			continue
		}
		if f := e.errorsOf(v); f.level.Rank() > worst.level.Rank() {
			worst = f
		}
	}
	return worst
}

// errorsOf wants the latest calls to agree with the window, so that trouble which is over fires nothing.
func (e *evidence) errorsOf(v *version) finding {
	window, latest := v.window(e.now), v.latest(e.now)
	enough := window.Calls >= int64(e.rules.LeastCalls)
	f := finding{
		versionID: v.ID, slow: enough && e.orange(window) && e.orange(latest), answering: window.Calls > 2*window.Errors,
		onlySchema: !over(window.Errors-window.Violations, window.Calls, e.rules.YellowPercent),
	}
	rate := fmt.Sprintf("%s failed %d of %d calls (%.3g%%) in five minutes", v.Label, window.Errors, window.Calls, 100*window.ErrorRate())
	switch calls, lasted := v.outage(e.now); {
	case calls >= int64(e.rules.LeastCalls) && lasted >= e.rules.Down():
		f.level, f.answering = alert.Red, false
		f.summary = fmt.Sprintf("%s is down: every call has failed for %s.", v.Label, counted(int64(lasted/time.Minute), "minute"))
	case v.probeFailedFor() >= e.rules.Down():
		f.level, f.byProbe = alert.Red, true
		f.summary = fmt.Sprintf("%s has failed its probe for %s.", v.Label, counted(int64(v.probeFailedFor()/time.Minute), "minute"))
	case f.slow:
		f.level, f.summary = alert.Orange, fmt.Sprintf("%s, with a p95 of %s.", rate, window.Latency.Percentile(95).Round(time.Millisecond))
	case enough && e.yellow(window) && e.yellow(latest):
		f.level, f.summary = alert.Yellow, rate+"."
	}
	return f
}

// outage is the calls that have failed with no answer since, and how long that has lasted at least.
func (v *version) outage(now time.Time) (calls int64, lasted time.Duration) {
	if !allFailed(v.latest(now).Counts) {
		return 0, 0
	}
	first := len(v.minutes)
	for first > 0 && allFailed(v.minutes[first-1].Counts) {
		first--
		calls += v.minutes[first].Calls
	}
	began, last := v.minutes[first].At, v.minutes[len(v.minutes)-1].At
	// Unless it began in the minute before, it may have begun at the very end of its first.
	if first == 0 || v.minutes[first-1].Errors == 0 || began.Sub(v.minutes[first-1].At) > time.Minute {
		began = began.Add(time.Minute)
	}
	return calls, min(now.Sub(began), last.Add(time.Minute).Sub(began))
}

func (v *version) probeFailedFor() time.Duration {
	if v.probe.FailingSince == nil {
		return 0
	}
	return v.probe.At.Sub(*v.probe.FailingSince)
}

// violations needs no least number of calls, and takes in every published version.
func (e *evidence) violations() (found finding) {
	for _, v := range e.versions {
		if n := v.window(e.now).Violations; n > 0 && (found.level == "" || !v.Passed && e.version(found.versionID).Passed) {
			found = finding{level: alert.Yellow, versionID: v.ID, summary: fmt.Sprintf("%s broke its output schema in %s.", v.Label, counted(n, "call"))}
		}
	}
	return found
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
