package ui

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func hourly(from time.Time, values ...int64) Timeline {
	t := Timeline{Step: time.Hour, Series: []Series{{Name: "Calls", Values: values}}, Format: Count[int64]}
	for i := range values {
		t.Starts = append(t.Starts, from.Add(time.Duration(i)*time.Hour))
	}
	return t
}

func TestATimelineLiftsOverGapsAndNamesItsMoments(t *testing.T) {
	from := time.Date(2026, 3, 4, 7, 0, 0, 0, time.UTC)
	line := hourly(from, 0, 4, Gap, 2, Gap)
	line.Moments = []Moment{{At: from.Add(150 * time.Minute), Label: "1.0.2"}, {At: from.Add(100 * time.Minute), Label: "1.0.1"}}
	require.Equal(t, "M10.00 100.00L30.00 0.00M70.00 50.00", line.path(line.axis(), 0))
	require.True(t, alone(line.Series[0].Values, 3))
	require.Equal(t, "Mar 4, 09:00 UTC\nNo data\n1.0.2", line.tip(2))
	require.Equal(t, line.Moments[:1], line.labelled(), "the second has no room")
}

func TestATimelinesTicksAreRoundTimes(t *testing.T) {
	from := time.Date(2026, 3, 4, 7, 0, 0, 0, time.UTC)
	for hours, want := range map[int][]string{
		25:  {"08:00", "12:00", "16:00", "20:00", "00:00", "04:00"},
		169: {"Mar 5", "Mar 6", "Mar 7", "Mar 8", "Mar 9", "Mar 10", "Mar 11"},
	} {
		line := hourly(from, make([]int64, hours)...)
		var labels []string
		for _, at := range line.timeTicks() {
			labels = append(labels, line.tickLabel(at))
		}
		require.Equal(t, want, labels)
	}
}
