package ui

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Span is one row of a Waterfall.
type Span struct {
	Label string
	// Depth is 0 for the whole, 1 for its steps and 2 for their parts.
	Depth       int
	Start, Took time.Duration
	// Moment marks something that happened at Start and took no time.
	Moment bool
	// Tone colours the bar, and the badge that says State.
	Tone  Tone
	State string
	// Faint is for time spent getting ready, beside the work itself.
	Faint bool
	// Code opens the Note.
	Code, Note string
	Link       Link
}

// timeAxis runs from zero to the end of the last span.
type timeAxis struct{ end, step time.Duration }

func newTimeAxis(spans []Span) timeAxis {
	end := 100 * time.Microsecond
	for _, span := range spans {
		end = max(end, span.Start+span.Took)
	}
	const mostTicks = 5
	step := time.Duration(math.Pow10(int(math.Log10(float64(end / mostTicks)))))
	for _, round := range []time.Duration{step, 2 * step, 5 * step, 10 * step} {
		if round*mostTicks >= end {
			step = round
			break
		}
	}
	return timeAxis{end, step}
}

// ticks leaves out one so near the end that its label would not fit.
func (a timeAxis) ticks() (ticks []time.Duration) {
	for at := time.Duration(0); at <= a.end*9/10; at += a.step {
		ticks = append(ticks, at)
	}
	return ticks
}

func (a timeAxis) label(at time.Duration) string {
	unit, name := time.Millisecond, " ms"
	if a.end >= 2*time.Second {
		unit, name = time.Second, " s"
	}
	if at == 0 {
		name = ""
	}
	return strconv.FormatFloat(float64(at)/float64(unit), 'f', -1, 64) + name
}

func (a timeAxis) place(d time.Duration) string {
	return fmt.Sprintf("%.2f%%", 100*float64(d)/float64(a.end))
}

// width keeps the shortest span in sight.
func (a timeAxis) width(d time.Duration) string { return a.place(max(d, a.end/200)) }
