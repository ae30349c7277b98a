package tuning

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/health"
	"skillyard/internal/manifest"
)

const (
	leastTimedCalls = 100
	// headroom keeps the usual slow call clear of half the timeout, from where it counts as slow.
	headroom = 3
	// shortestTimeout leaves time for a cold start.
	shortestTimeout = time.Second
)

// suggestTimeout speaks only if the timeout is tight, or at least twice what is needed.
func suggestTimeout(m *manifest.Manifest, measure health.Measure) []Suggestion {
	// A call that was cut off says nothing of how long it needed: it may have hung.
	timeouts := measure.ErrorCodes[string(fault.Timeout)]
	finished := measure.Latency.WithoutSlowest(timeouts)
	if m.Kind == manifest.Instructions || finished.Count() < leastTimedCalls {
		return nil
	}
	p99, slowest, timeout := finished.Percentile(99), finished.Percentile(100), m.Limits.Timeout()
	fitting := min(roundUp(max(headroom*p99, slowest*5/4, time.Duration(m.SLA.P99MS)*time.Millisecond, shortestTimeout)), time.Hour)
	evidence := fmt.Sprintf("Of %d calls that finished in 7 days, 99%% took under %s, and the slowest about %s.", finished.Count(), brief(p99), brief(slowest))
	verb := "Lower"
	switch {
	case p99 > timeout*2/3 && fitting > timeout:
		verb = "Raise"
		if timeouts > 0 {
			evidence += fmt.Sprintf(" Another %d ran out of time.", timeouts)
		}
	case fitting > timeout/2:
		return nil
	}
	return []Suggestion{{
		Kind: Timeout, Title: fmt.Sprintf("%s the time limit from %s to %s", verb, brief(timeout), brief(fitting)),
		Evidence: evidence, Value: strconv.FormatInt(fitting.Milliseconds(), 10),
	}}
}

// roundUp gives a figure that a person would choose: whole seconds, and from ten on a multiple of five.
func roundUp(d time.Duration) time.Duration {
	step := time.Second
	if d > 10*time.Second {
		step = 5 * time.Second
	}
	return (d + step - 1).Truncate(step)
}

func brief(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%g ms", math.Ceil(float64(d)/float64(time.Millisecond)))
	}
	return fmt.Sprintf("%g s", math.Round(d.Seconds()*10)/10)
}
