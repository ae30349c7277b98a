package alerting

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/alert"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

// minute is a minute's calls.
type minute struct {
	good, failed, refused, mistakes int
	took                            time.Duration
}

func repeat(n int, m minute) []minute { return slices.Repeat([]minute{m}, n) }

// live judges one version halfway through each minute, and lists what happened to its alert.
func live(rules alert.Rules, minutes ...[]minute) (events []string) {
	start, v := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC), &version{VersionState: query.VersionState{ID: 1, Label: "echo 1.0.0", Serving: true}}
	e := &evidence{rules: rules, versions: []*version{v}}
	var resolvedAt time.Time
	for i, m := range slices.Concat(minutes...) {
		row := health.Row{Key: health.Key{At: start.Add(time.Duration(i) * time.Minute)}}
		for class, n := range map[health.Class]int{health.Success: m.good, health.Error: m.failed, health.Refusal: m.refused, health.Mistake: m.mistakes} {
			for range n {
				row.Observe(health.Observation{Class: class, Took: m.took})
			}
		}
		if e.now = row.At.Add(30 * time.Second); row.Calls > 0 {
			v.minutes = append(v.minutes, row)
		}
		switch found := e.judgeErrors(); found.step {
		case stay:
		case hold:
			e.open[0].SeenAt = e.now
		case resolve:
			e.open, resolvedAt, events = nil, e.now, append(events, fmt.Sprint(i, " resolved"))
		default:
			recurred := found.step == replace || e.now.Sub(resolvedAt) < time.Hour
			e.open = []alert.Alert{{Kind: alert.Errors, Level: found.level, VersionID: 1, SeenAt: e.now, Recurred: recurred}}
			events = append(events, fmt.Sprint(i, " ", found.level))
		}
	}
	return events
}

func TestWhatFiresAndWhenItResolves(t *testing.T) {
	well, down := minute{good: 100}, minute{failed: 100}
	for name, c := range map[string]struct {
		minutes [][]minute
		want    []string
	}{
		"exactly 5%":                 {[][]minute{repeat(9, minute{good: 95, failed: 5})}, nil},
		"too few calls":              {[][]minute{repeat(9, minute{good: 1, failed: 2})}, nil},
		"refusals and mistakes":      {[][]minute{repeat(9, minute{refused: 50, mistakes: 500})}, nil},
		"slow but sound":             {[][]minute{repeat(9, minute{good: 100, took: time.Minute})}, nil},
		"over 5%":                    {[][]minute{repeat(9, minute{good: 94, failed: 6}), repeat(9, well)}, []string{"0 yellow", "13 resolved"}},
		"over 15% but quick":         {[][]minute{repeat(9, minute{good: 50, failed: 50, took: time.Second})}, []string{"0 yellow"}},
		"exactly 15% and slow":       {[][]minute{repeat(9, minute{good: 85, failed: 15, took: 3 * time.Second})}, []string{"0 yellow"}},
		"over 15% and slow":          {[][]minute{repeat(9, minute{good: 84, failed: 16, took: 3 * time.Second})}, []string{"0 orange"}},
		"down for under five":        {[][]minute{repeat(1, well), repeat(5, down), repeat(2, well)}, []string{"1 yellow"}},
		"down for five":              {[][]minute{repeat(1, well), repeat(9, down), repeat(9, well)}, []string{"1 yellow", "7 red", "15 resolved"}},
		"a refusal is an answer":     {[][]minute{repeat(9, minute{failed: 99, refused: 1})}, []string{"0 yellow"}},
		"a quiet skill that is down": {[][]minute{repeat(25, minute{failed: 1})}, []string{"19 red"}},
		"callers who gave up":        {[][]minute{repeat(7, down), repeat(600, minute{})}, []string{"0 yellow", "6 red"}},
		"a day's silence":            {[][]minute{repeat(1, down), repeat(1500, minute{})}, []string{"0 yellow", "1441 resolved"}},
		"up again but not well":      {[][]minute{repeat(7, down), repeat(9, minute{good: 90, failed: 10})}, []string{"0 yellow", "6 red", "11 yellow"}},
		"trouble that comes and goes": {
			slices.Repeat([][]minute{repeat(2, down), repeat(12, well)}, 10), []string{"0 yellow", "7 resolved", "14 yellow"},
		},
	} {
		require.Equal(t, c.want, live(alert.Defaults, c.minutes...), name)
	}
}

func TestATeamsRulesReplaceTheDefaults(t *testing.T) {
	rules := alert.Rules{LeastCalls: 3, YellowPercent: 40, OrangePercent: 60, OrangeP95MS: 100, DownMinutes: 1}
	require.Empty(t, live(rules, repeat(3, minute{good: 7, failed: 3})))
	require.Equal(t, []string{"0 orange"}, live(rules, repeat(1, minute{good: 1, failed: 2, took: time.Second})))
	require.Equal(t, []string{"0 yellow", "2 red"}, live(rules, repeat(3, minute{failed: 3})))
}

func TestARateThatWaversAtTheThresholdDoesNotFlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	minutes := make([]minute, 12*60)
	for i := range minutes {
		for range 100 {
			if random.IntN(100) < 5 {
				minutes[i].failed++
			} else {
				minutes[i].good++
			}
		}
	}
	events := live(alert.Defaults, minutes)
	require.NotEmpty(t, events)
	require.LessOrEqual(t, len(events), 3, "in twelve hours: %v", events)
}
