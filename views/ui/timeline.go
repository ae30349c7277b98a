package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Timeline is several series over time, with moments marked on it.
type Timeline struct {
	Title string
	// Starts are when the points begin. Each lasts a Step.
	Starts []time.Time
	Step   time.Duration
	Series []Series
	// Format writes a value with its unit, and Tick a round one for the axis.
	Format, Tick func(int64) string
	// Least is how high the axis reaches, however small the values are.
	Least int64
	// Stacked piles the series up as bars, instead of drawing lines.
	Stacked bool
	// Moments come in the order of their claim to a label.
	Moments []Moment
}

// Series has a value for each of a timeline's Starts. None is negative, but for Gap.
type Series struct {
	Name   string
	Ink    Ink
	Values []int64
}

// Gap is the value of a time with no data.
const Gap = -1

// Ink is a series' colour. InkBad is for errors.
type Ink string

// The inks.
const (
	InkMain  Ink = "ink-main"
	InkSoft  Ink = "ink-soft"
	InkPlain Ink = "ink-plain"
	InkFaint Ink = "ink-faint"
	InkBad   Ink = "ink-bad"
)

// Moment is a line across a timeline. A Minor one has no label but its tooltip.
type Moment struct {
	At    time.Time
	Label string
	Minor bool
}

const (
	day = 24 * time.Hour
	// labelRoom is the percentage of a phone's plot that a moment's label takes.
	labelRoom = 40
)

// top is where a series ends at a point: its value, on those below it if they are stacked.
func (t Timeline) top(series, point int) (top int64) {
	if !t.Stacked {
		return t.Series[series].Values[point]
	}
	for _, below := range t.Series[:series+1] {
		top += max(below.Values[point], 0)
	}
	return top
}

func (t Timeline) axis() axis {
	most := t.Least
	for series := range t.Series {
		for point := range t.Starts {
			most = max(most, t.top(series, point))
		}
	}
	return Chart{Limit: most}.axis()
}

func (t Timeline) span() time.Duration { return time.Duration(len(t.Starts)) * t.Step }

// x is how far across the plot a time lies, in percent.
func (t Timeline) x(at time.Time) float64 {
	return 100 * float64(at.Sub(t.Starts[0])) / float64(t.span())
}

func (t Timeline) width() float64 { return 100 / float64(len(t.Starts)) }

// path draws a series in a box of 100 by 100.
func (t Timeline) path(a axis, series int) string {
	var path strings.Builder
	values := t.Series[series].Values
	for i, value := range values {
		x, y := t.x(t.Starts[i]), a.y(t.top(series, i))
		switch {
		case t.Stacked && value > 0:
			fmt.Fprintf(&path, "M%.2f %.2fh%.2fV%.2fh%.2fZ", x+0.12*t.width(), y, 0.76*t.width(), a.y(t.top(series, i)-value), -0.76*t.width())
		case t.Stacked || value == Gap:
		case i == 0 || values[i-1] == Gap:
			fmt.Fprintf(&path, "M%.2f %.2f", x+t.width()/2, y)
		default:
			fmt.Fprintf(&path, "L%.2f %.2f", x+t.width()/2, y)
		}
	}
	return path.String()
}

// alone reports whether a value has a gap on both sides, so that no line would show it.
func alone(values []int64, i int) bool {
	return values[i] != Gap && (i == 0 || values[i-1] == Gap) && (i == len(values)-1 || values[i+1] == Gap)
}

// tickEvery is the shortest round step that keeps the labels apart.
func (t Timeline) tickEvery() time.Duration {
	for _, every := range []time.Duration{time.Minute, 10 * time.Minute, 4 * time.Hour, day} {
		if t.span() < mostLabels*every {
			return every
		}
	}
	return 7 * day
}

func (t Timeline) timeTicks() (ticks []time.Time) {
	every := t.tickEvery()
	for at := t.Starts[0].Add(every - 1).Truncate(every); t.x(at) < 100; at = at.Add(every) {
		ticks = append(ticks, at)
	}
	return ticks
}

func (t Timeline) tickLabel(at time.Time) string {
	if t.tickEvery() < day {
		return at.UTC().Format("15:04")
	}
	return at.UTC().Format("Jan 2")
}

// local is the time for the script to put in the reader's zone. A point that is a whole UTC day stays one.
func (t Timeline) local(at time.Time) map[string]any {
	if t.Step >= day {
		return nil
	}
	return map[string]any{"data-at": at.UTC().Format(time.RFC3339)}
}

func (t Timeline) when(at time.Time) string {
	if t.Step >= day {
		return at.UTC().Format("Jan 2 (UTC)")
	}
	return at.UTC().Format("Jan 2, 15:04 UTC")
}

func (t Timeline) reading(value int64) string {
	if value == Gap {
		return "No data"
	}
	return t.Format(value)
}

// tip has a line for the time, one for each series, and one for each moment within the point.
func (t Timeline) tip(point int) string {
	start := t.Starts[point]
	lines := []string{t.when(start)}
	for _, series := range t.Series {
		if value := series.Values[point]; value != Gap {
			lines = append(lines, series.Name+": "+t.Format(value))
		}
	}
	if len(lines) == 1 {
		lines = append(lines, "No data")
	}
	for _, m := range t.Moments {
		if !m.At.Before(start) && m.At.Before(start.Add(t.Step)) && !slices.Contains(lines, m.Label) {
			lines = append(lines, m.Label)
		}
	}
	return strings.Join(lines, "\n")
}

// labelled are the moments whose labels have room.
func (t Timeline) labelled() (moments []Moment) {
	for _, m := range t.Moments {
		crowds := func(other Moment) bool { return max(t.x(m.At)-t.x(other.At), t.x(other.At)-t.x(m.At)) < labelRoom }
		if !m.Minor && !slices.ContainsFunc(moments, crowds) {
			moments = append(moments, m)
		}
	}
	return moments
}

// anchor keeps a label within the plot.
func anchor(x float64) string {
	switch {
	case x < labelRoom/2:
		return "start"
	case x > 100-labelRoom/2:
		return "end"
	}
	return "middle"
}

// spark is a timeline of one series that is drawn without axes.
func spark(values []int64, bars bool) Timeline {
	t := Timeline{Starts: make([]time.Time, len(values)), Step: time.Second, Series: []Series{{Values: values}}, Stacked: bars}
	for i := range t.Starts {
		t.Starts[i] = time.Unix(int64(i), 0)
	}
	return t
}
