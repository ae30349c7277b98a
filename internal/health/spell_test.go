package health

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASpellBeginsWhereTheTroubleDid(t *testing.T) {
	now := time.Date(2026, 3, 4, 12, 0, 30, 0, time.UTC)
	// Each letter is a minute of ten calls, and the last is this one.
	minutes := map[rune]Counts{'.': {Calls: 10}, '1': {Calls: 10, Errors: 1}, 'x': {Calls: 10, Errors: 6}, 's': {Calls: 10, Slow: 10}, '!': {Calls: 1, Errors: 1}}
	for past, want := range map[string]struct {
		minutesAgo int
		errors     int64
	}{
		"..........":           {-1, 0},
		"xxxx..........":       {-1, 0},
		"......xxxx":           {3, 24},
		"..1....xxxx":          {3, 24},
		"....xx..xx":           {5, 24},
		"xxxxxxxxx........xxx": {2, 18},
		".....xxx..":           {4, 18},
		"....ssssss":           {5, 0},
		"!":                    {0, 1},
	} {
		var rows []Row
		for i, letter := range past {
			at := Minute.Start(now).Add(time.Duration(i+1-len(past)) * time.Minute)
			rows = append(rows, Row{Key{At: at, VersionID: 7}, Measure{Counts: minutes[letter]}})
		}
		spells := spellsIn(rows, now)
		if want.minutesAgo < 0 {
			require.Empty(t, spells, past)
			continue
		}
		require.Len(t, spells, 1, past)
		require.Equal(t, want.minutesAgo, int(now.Sub(spells[0].Since).Minutes()), past)
		require.Equal(t, want.errors, spells[0].Errors, past)
	}
}

func TestABrokenCanaryHasASpellWhileItsSkillIsHealthy(t *testing.T) {
	now := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	row := func(version, calls, errors int64) Row {
		return Row{Key{At: now, VersionID: version}, Measure{Counts: Counts{Calls: calls, Errors: errors}}}
	}
	spells := spellsIn([]Row{row(1, 950, 2), row(2, 50, 20), row(3, 1, 1)}, now)
	require.Equal(t, []Spell{{VersionID: 2, Since: now, Counts: Counts{Calls: 50, Errors: 20}, Grade: Failing}}, spells)
}
