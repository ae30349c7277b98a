package reporting

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/catalog"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

func TestBadgesFollowTheRule(t *testing.T) {
	var skills []query.ReportedSkill
	var days []query.SkillDay
	// add gives a skill one day for each count of errors.
	add := func(name string, calls, badInputs int64, errors ...int64) *query.ReportedSkill {
		id := int64(len(skills) + 1)
		skills = append(skills, query.ReportedSkill{ID: id, Name: name, Curation: catalog.Approved, InService: true})
		for _, n := range errors {
			days = append(days, query.SkillDay{SkillID: id, Counts: health.Counts{Calls: calls, Errors: n}, BadInputs: badInputs})
		}
		return &skills[id-1]
	}
	winners := func() (names []string) {
		for _, w := range rank(skills, days) {
			names = append(names, fmt.Sprint(w.Badge, " ", w.Skill))
		}
		return names
	}
	clean := make([]int64, 10)
	add("99 calls", 11, 0, clean[:9]...)
	add("six days", 1000, 0, clean[:6]...)
	add("failing evenly", 100, 0, slices.Repeat([]int64{20}, 10)...)
	add("disabled", 1000, 0, clean...).InService = false
	add("unlisted", 1000, 0, clean...).Curation = catalog.InReview
	add("erratic and puzzling", 100, 6, append([]int64{40}, clean[1:]...)...)
	require.Empty(t, winners())

	add("100 calls", 10, 0, clean...)
	require.Equal(t, []string{"steadiest 100 calls", "easiest_to_integrate 100 calls"}, winners())

	add("one bad day", 100, 1, append([]int64{5}, clean[1:]...)...)
	add("as many errors, spread", 100, 2, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0)
	add("busy", 500, 15, clean...)
	require.Equal(t, []string{
		"steadiest busy", "steadiest 100 calls", "steadiest as many errors, spread",
		"easiest_to_integrate 100 calls", "easiest_to_integrate one bad day", "easiest_to_integrate as many errors, spread",
	}, winners())
}
