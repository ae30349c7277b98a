package demo

import (
	"cmp"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

func TestEveryExampleIsOfferedAndEveryReleaseChangesIt(t *testing.T) {
	skills, err := readExamples()
	require.NoError(t, err)
	require.Equal(t, slices.Sorted(maps.Keys(skills)), slices.Sorted(maps.Keys(offerings)))
	for _, r := range releases {
		require.Contains(t, string(skills[r.skill].Files["skill.yaml"]), r.from)
		require.Equal(t, "1.0.0", skills[r.skill].Manifest.Version)
	}
}

// Loading the demo on every date would take too long, so this checks what could differ between dates.
func TestTheStoryIsAffordableWheneverItEnds(t *testing.T) {
	skills, err := readExamples()
	require.NoError(t, err)
	zone, err := time.LoadLocation("America/Santiago") // Its clocks change at midnight.
	require.NoError(t, err)
	for until := time.Date(2026, 8, 31, 23, 59, 59, 0, zone); until.Month() < time.November; until = until.Add(101 * time.Hour) {
		s := &story{settings: ledger.Settings{Zone: zone}, skills: skills, until: until}
		s.calls = s.planCalls()
		for _, team := range teams {
			if team.slug == tightTeam {
				continue
			}
			terms := standingTerms[team.slug]
			limit, err := money.Parse(*cmp.Or(terms.Allowance, terms.CreditLimit, new(monthlyGrant.String())))
			require.NoError(t, err)
			for month := s.settings.Month(s.day(0)); month != s.settings.Month(until).Add(1); month = month.Add(1) {
				spent := s.spentThrough(team.slug, month)
				// Credit alone does not renew.
				if terms.CreditLimit == nil {
					spent -= s.spentThrough(team.slug, month.Add(-1))
				}
				require.Less(t, spent, limit*9/10, "%s in %s, ending %s", team.slug, month, until)
			}
		}
	}
}
