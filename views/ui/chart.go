package ui

import (
	"fmt"
	"strings"
)

// Chart is one series over evenly spaced points. Values are whole numbers of the series' smallest unit.
type Chart struct {
	Title string
	// XLabel and YLabel head the columns of the table that screen readers get.
	XLabel, YLabel string
	Points         []Point
	// Format writes a value with its unit.
	Format func(int64) string
	// Line joins the points instead of drawing bars.
	Line bool
	// Limit, unless zero, is drawn across the plot.
	Limit int64
}

// Point is one value. A Gap is a time with no data, which is not the same as zero.
type Point struct {
	Label string
	Value int64
	Gap   bool
	// Projected is an estimate, which a dashed line leads to. A Pale bar stands back from the others.
	Projected, Pale bool
	// URL, if set, is where a click leads.
	URL string
}

const (
	mostSteps  = 4
	mostLabels = 8
)

// axis runs from low to high in round steps, and always takes in zero.
type axis struct{ low, high, step int64 }

func (c Chart) axis() axis {
	least, most := int64(0), c.Limit
	for _, p := range c.Points {
		if !p.Gap {
			least, most = min(least, p.Value), max(most, p.Value)
		}
	}
	step := roundStep(most - least)
	a := axis{low: -roundUp(-least, step), high: roundUp(most, step), step: step}
	if a.low == a.high {
		a.high = step
	}
	return a
}

// roundStep is the smallest of 1, 2, 5, 10, 20… that covers span in mostSteps.
func roundStep(span int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if step*mostSteps >= span {
				return step
			}
		}
	}
}

func roundUp(n, step int64) int64 { return (n + step - 1) / step * step }

func (a axis) ticks() []int64 {
	var ticks []int64
	for v := a.low; v <= a.high; v += a.step {
		ticks = append(ticks, v)
	}
	return ticks
}

// y is how far down the plot a value lies, in percent.
func (a axis) y(v int64) float64 { return 100 * float64(a.high-v) / float64(a.high-a.low) }

// x is how far across the plot a position lies, in percent. Point i spans i to i+1.
func (c Chart) x(position float64) float64 { return 100 * position / float64(len(c.Points)) }

func (c Chart) labelEvery() int { return max(1, (len(c.Points)+mostLabels-1)/mostLabels) }

func (c Chart) reading(p Point) string {
	if p.Gap {
		return "No data"
	}
	if p.Projected {
		return "about " + c.Format(p.Value)
	}
	return c.Format(p.Value)
}

// trace is the line's path, which lifts over gaps: either its projected part, or the rest.
func (c Chart) trace(a axis, projected bool) string {
	var path strings.Builder
	pen := "M"
	for i, p := range c.Points {
		if p.Gap {
			pen = "M"
			continue
		}
		if p.Projected != projected {
			pen = "M"
		}
		fmt.Fprintf(&path, "%s%.2f %.2f", pen, c.x(float64(i)+0.5), a.y(p.Value))
		pen = "L"
	}
	return path.String()
}

func percent(v float64) string { return fmt.Sprintf("%.2f%%", v) }
