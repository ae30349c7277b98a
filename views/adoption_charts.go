package views

import (
	"math"
	"slices"
	"time"

	"skillyard/internal/app/adoption"
	"skillyard/internal/app/dashboards"
	"skillyard/internal/health"
	"skillyard/views/ui"
)

const wholeDay = 24 * time.Hour

func waitWords(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "At once"
	case d < time.Hour:
		return ui.Plural(int64(d/time.Minute), "minute")
	case d < 2*wholeDay:
		return ui.Plural(int64(d/time.Hour), "hour")
	}
	return ui.Plural(int64(d/wholeDay), "day")
}

func medianWait(waits adoption.Waits) string {
	if len(waits) == 0 {
		return noFigure
	}
	return waitWords(waits.Median())
}

func weeklyChart(weeks []adoption.Week, title, unit string, value func(adoption.Week) int64) ui.Chart {
	c := ui.Chart{Title: title, XLabel: "Week of", YLabel: unit, Format: ui.Count[int64]}
	for _, w := range weeks {
		c.Points = append(c.Points, ui.Point{Label: w.Start.Format("2 Jan"), Value: value(w)})
	}
	return c
}

func waitChart(waits adoption.Waits, title string) ui.Chart {
	c := ui.Chart{Title: title, XLabel: "Time", YLabel: "Skills", Format: ui.Count[int64]}
	counted := 0
	for _, band := range []struct {
		label string
		under time.Duration
	}{{"< 1 h", time.Hour}, {"< 1 d", wholeDay}, {"< 7 d", 7 * wholeDay}, {"< 30 d", 30 * wholeDay}, {"Longer", math.MaxInt64}} {
		shorter, _ := slices.BinarySearch(waits, band.under)
		c.Points, counted = append(c.Points, ui.Point{Label: band.label, Value: int64(shorter - counted)}), shorter
	}
	return c
}

// beside takes a health chart's axes, and draws on them a tool and the first skills that replace it.
func beside(c adoption.Comparison, chart func(dashboards.Dashboard) ui.Timeline, title string, value func(*health.Measure) int64) ui.Timeline {
	t := chart(dashboards.Dashboard{Window: adoption.Window, Starts: c.Starts})
	t.Title, t.Series = title, []ui.Series{{Name: "Outside tool", Ink: ui.InkPlain, Values: valuesOf(c.Tool.Days, value)}}
	inks := []ui.Ink{ui.InkMain, ui.InkSoft}
	for i, skill := range c.Skills[:min(len(c.Skills), len(inks))] {
		t.Series = append(t.Series, ui.Series{Name: skill.Name, Ink: inks[i], Values: valuesOf(skill.Days, value)})
	}
	return t
}

func slowIn(m *health.Measure) int64 {
	if len(m.Latency) == 0 {
		return ui.Gap
	}
	return m.Latency.Percentile(95).Microseconds()
}
