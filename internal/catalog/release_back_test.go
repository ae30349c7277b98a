package catalog

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestARollbackGoesToTheLastGoodVersion(t *testing.T) {
	for _, c := range []struct{ history, failing, disabled, want string }{
		{"1.0.0 1.1.0! 1.1.1!", "", "", "1.1.1 > 1.1.0"},
		{"1.0.0 1.1.0! 1.1.1!", "1.1.0", "", "1.1.1 1.1.0 > 1.0.0"},
		{"1.0.0 1.1.0! 1.1.1!", "", "1.1.0", "1.1.1 1.1.0 > 1.0.0"},
		{"1.0.0 1.1.0! 1.1.1!", "1.0.0 1.1.0", "", "1.1.1 > 1.1.0"},
		{"1.0.0 1.1.0! 1.1.1", "1.1.0", "", "1.1.1 > 1.1.0"},
		{"1.0.0 2.0.0! 2.0.1!", "2.0.0", "", "2.0.1 2.0.0 > 1.0.0"},
		{"1.0.0 2.0.0! 1.0.1!", "", "", "1.0.1 > 1.0.0"},
		{"1.0.0 1.1.0!", "", "1.0.0", ""},
	} {
		l := listingOf(t, c.history)
		if c.disabled != "" {
			l.Version(c.disabled).Disabled = true
		}
		failing := func(v *Version) bool { return slices.Contains(strings.Fields(c.failing), v.Version) }
		got := ""
		if r := l.RetreatFrom(l.NextToRollBack(), failing, time.Now()); r != nil {
			for _, v := range r.Withdrawn {
				got += v.Version + " "
			}
			got += "> " + r.To.Version
		}
		require.Equal(t, c.want, got, "%+v", c)
	}
}

func TestASunsetIsNeverLessThanItsDaysAway(t *testing.T) {
	midnight := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	require.Equal(t, midnight.AddDate(0, 0, 7), daysAhead(midnight, 7))
	require.Equal(t, midnight.AddDate(0, 0, 8), daysAhead(midnight.Add(time.Second), 7))
}
