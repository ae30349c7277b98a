package views

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"skillyard/internal/app/dashboards"
	"skillyard/internal/health"
	"skillyard/views/ui"
)

// whole is 100% in the unit in which rates are charted.
const whole = 10_000

// rate never rounds a little down to none, nor nearly all up to all.
func rate(share float64) string {
	switch percent := 100 * share; {
	case percent == 0 || percent == 100:
		return fmt.Sprintf("%.0f%%", percent)
	case percent < 0.1:
		return "<0.1%"
	default:
		return fmt.Sprintf("%.1f%%", min(percent, 99.9))
	}
}

// noFigure stands where there were no calls to measure.
const noFigure = "–"

func rateOf(part, calls int64) string {
	if calls == 0 {
		return noFigure
	}
	return rate(float64(part) / float64(calls))
}

func latency(d time.Duration) string {
	if d == 0 {
		return noFigure
	}
	return ui.Duration(d)
}

func score(c health.Counts) string {
	if c.Calls == 0 {
		return noFigure
	}
	return fmt.Sprintf("%.2f", math.Floor(100**c.Score())/100)
}

func valuesOf(series []health.Measure, value func(*health.Measure) int64) []int64 {
	values := make([]int64, len(series))
	for i := range series {
		values[i] = value(&series[i])
	}
	return values
}

func callsIn(m *health.Measure) int64 { return m.Calls }

func errorRateIn(m *health.Measure) int64 { return charted(m.Errors, m.Calls) }

func charted(part, calls int64) int64 {
	if calls == 0 {
		return ui.Gap
	}
	return (part*whole + calls - 1) / calls
}

func timeline(d dashboards.Dashboard, title string) ui.Timeline {
	t := ui.Timeline{Title: title, Starts: d.Starts, Step: d.Window.Grain.Length, Format: ui.Count[int64], Tick: shortCount}
	for _, event := range d.Events {
		t.Moments = append(t.Moments, ui.Moment{At: event.At, Label: event.Title, Minor: event.Kind == dashboards.Breaker})
	}
	return t
}

func inUnits(n int64, unit float64) string { return strconv.FormatFloat(float64(n)/unit, 'f', -1, 64) }

func shortCount(n int64) string {
	switch {
	case n >= 1e6:
		return inUnits(n, 1e6) + "M"
	case n >= 1e5:
		return inUnits(n, 1e3) + "k"
	}
	return ui.Count(n)
}

func seriesOf(d dashboards.Dashboard, name string, ink ui.Ink, value func(*health.Measure) int64) ui.Series {
	return ui.Series{Name: name, Ink: ink, Values: valuesOf(d.Series, value)}
}

func trafficChart(d dashboards.Dashboard) ui.Timeline {
	t := timeline(d, "Calls per "+d.Window.Grain.Name)
	t.Stacked, t.Series = true, []ui.Series{
		seriesOf(d, "Errors", ui.InkBad, func(m *health.Measure) int64 { return m.Errors }),
		seriesOf(d, "Refusals", ui.InkPlain, func(m *health.Measure) int64 { return m.Refusals }),
		seriesOf(d, "Successes", ui.InkSoft, func(m *health.Measure) int64 { return m.Calls - m.Errors - m.Refusals }),
		seriesOf(d, "Cache hits", ui.InkFaint, func(m *health.Measure) int64 { return m.CacheHits }),
	}
	return t
}

func errorChart(d dashboards.Dashboard) ui.Timeline {
	t := timeline(d, "Error rate")
	t.Format = func(n int64) string { return rate(float64(n) / whole) }
	t.Tick = func(n int64) string { return inUnits(n, whole/100) + "%" }
	t.Least = whole / 100
	t.Series = []ui.Series{
		seriesOf(d, "Fallbacks", ui.InkPlain, func(m *health.Measure) int64 { return charted(m.Fallbacks, m.Calls) }),
		seriesOf(d, "Errors", ui.InkBad, errorRateIn),
	}
	if d.Total.Fallbacks == 0 {
		t.Series = t.Series[1:]
	}
	return t
}

func latencyChart(d dashboards.Dashboard) ui.Timeline {
	t := timeline(d, "Latency")
	t.Format = func(n int64) string { return ui.Duration(time.Duration(n) * time.Microsecond) }
	t.Tick = func(n int64) string {
		if n >= 1e6 {
			return inUnits(n, 1e6) + " s"
		}
		return inUnits(n, 1e3) + " ms"
	}
	percentile := func(p int64, ink ui.Ink) ui.Series {
		return seriesOf(d, fmt.Sprint("p", p), ink, func(m *health.Measure) int64 {
			if len(m.Latency) == 0 {
				return ui.Gap
			}
			return m.Latency.Percentile(p).Microseconds()
		})
	}
	t.Series = []ui.Series{percentile(99, ui.InkSoft), percentile(95, ui.InkMain), percentile(50, ui.InkPlain)}
	return t
}

func mistakeChart(d dashboards.Dashboard) ui.Timeline {
	t := timeline(d, "Callers' mistakes per "+d.Window.Grain.Name)
	t.Stacked, t.Series = true, []ui.Series{seriesOf(d, "Turned away", ui.InkPlain, func(m *health.Measure) int64 { return m.Mistakes })}
	return t
}
