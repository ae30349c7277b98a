package catalog

import (
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/stretchr/testify/require"
)

// listingOf publishes versions in turn. One that ends in "!" is promoted.
func listingOf(t *testing.T, history string) *Listing {
	l := &Listing{}
	for i, step := range strings.Fields(history) {
		number, promote := strings.CutSuffix(step, "!")
		v := &Version{ID: int64(i + 1), Version: number, Rollout: Waiting}
		l.Versions = append(l.Versions, v)
		require.NoError(t, l.sortVersions())
		l.place(v, promote, time.Now())
	}
	return l
}

func TestWhichVersionTakesAHundredCalls(t *testing.T) {
	for _, c := range []struct {
		history, within string
		want            map[string]int
	}{
		{"1.0.0 1.0.1", "1.x", map[string]int{"1.0.0": 95, "1.0.1": 5}},
		{"1.0.0 1.0.1 1.0.2", "1.x", map[string]int{"1.0.0": 95, "1.0.2": 5}},
		{"1.0.0 1.0.1!", "1.x", map[string]int{"1.0.1": 100}},
		{"1.0.0 1.0.1", "1.0.1", map[string]int{"1.0.1": 100}},
		{"1.0.0 1.0.1", "1.0.0", map[string]int{"1.0.0": 100}},
		{"1.0.0 1.1.0 2.0.0", "*", map[string]int{"1.0.0": 100}},
		{"1.9.0 1.10.0!", "1.x", map[string]int{"1.10.0": 100}},
		{"1.0.0 1.1.0! 1.0.1", "1.x", map[string]int{"1.1.0": 100}},
		{"1.0.0 1.1.0! 1.0.1", "~1.0", map[string]int{"1.0.1": 100}},
		{"1.0.0 2.0.0! 1.0.1", "1.x", map[string]int{"1.0.0": 95, "1.0.1": 5}},
		{"1.0.0 2.0.0! 1.0.1", "*", map[string]int{"2.0.0": 100}},
	} {
		l, got := listingOf(t, c.history), map[string]int{}
		within, err := semver.NewConstraint(c.within)
		require.NoError(t, err)
		for draw := range 100 {
			got[l.Choose(func(v *Version) bool { return within.Check(v.number) }, draw).Version]++
		}
		require.Equal(t, c.want, got, "%s within %s", c.history, c.within)
	}
}

func TestRollBackTakesTheCanaryFirstAndNeverTheLastVersion(t *testing.T) {
	l := listingOf(t, "1.0.0 1.1.0! 2.0.0! 1.1.1 3.0.0")
	var order []string
	for v := l.NextToRollBack(); v != nil; v = l.NextToRollBack() {
		v.Rollout, order = Withdrawn, append(order, v.Version)
	}
	require.Equal(t, []string{"1.1.1", "2.0.0", "1.1.0"}, order)
	require.Equal(t, "1.0.0", l.Current().Version)
}
