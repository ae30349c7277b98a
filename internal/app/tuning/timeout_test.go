package tuning

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/health"
	"skillyard/internal/manifest"
)

func TestTheSuggestedTimeoutFitsTheCallsThatFinished(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		timeout, usual, slowest time.Duration
		calls, timeouts         int
		want                    string
	}{
		"too few calls":           {30000 * ms, 500 * ms, 500 * ms, 50, 0, ""},
		"far too long":            {30000 * ms, 500 * ms, 500 * ms, 200, 0, "2000"},
		"never under a second":    {30000 * ms, ms, ms, 200, 0, "1000"},
		"spares the slowest call": {30000 * ms, 500 * ms, 6000 * ms, 200, 0, "8000"},
		"fits":                    {2000 * ms, 500 * ms, 500 * ms, 200, 0, ""},
		"tight":                   {1000 * ms, 900 * ms, 900 * ms, 200, 20, "3000"},
		"hangs now and then":      {1000 * ms, 20 * ms, 20 * ms, 200, 20, ""},
	} {
		var measure health.Measure
		measure.Observe(health.Observation{Took: c.slowest})
		for range c.calls {
			measure.Observe(health.Observation{Took: c.usual})
		}
		for range c.timeouts {
			measure.Observe(health.Observation{Class: health.Error, Code: "TIMEOUT", Took: c.timeout})
		}
		got := ""
		for _, s := range suggestTimeout(&manifest.Manifest{Limits: manifest.Limits{TimeoutMS: int(c.timeout / ms)}}, measure) {
			got = s.Value
		}
		require.Equal(t, c.want, got, name)
	}
}
