package search

import (
	"cmp"
	"slices"
)

// Terms counts stems.
type Terms map[string]int32

// A team's say about a skill is bounded, so that it can neither crowd out the others nor outshout the skill's own text.
const (
	maxTeamCount = 15
	maxTeamTerms = 400
	maxTeams     = 25
	// maxLearnedTerms bounds what all teams together add to the index for one skill.
	maxLearnedTerms = 1000
)

// Lesson is what has been learned about one skill: for each team, how many of its tasks held each term.
// The team that taught last comes last.
type Lesson []TeamTerms

// TeamTerms is one team's part of a Lesson.
type TeamTerms struct {
	TeamID int64 `json:"team"`
	Terms  Terms `json:"terms"`
	// Spellings is kept for SharedWords.
	Spellings Spellings `json:"spellings,omitempty"`
}

// Add counts one task. Past the bounds, the rarest of the team's other terms go, and the team that has been silent longest.
func (l Lesson) Add(teamID int64, task Terms) Lesson {
	part := TeamTerms{TeamID: teamID, Terms: Terms{}}
	if at := slices.IndexFunc(l, func(t TeamTerms) bool { return t.TeamID == teamID }); at >= 0 {
		part = l[at]
		l = slices.Delete(l, at, at+1)
	}
	for term := range task {
		part.Terms[term] = min(part.Terms[term]+1, maxTeamCount)
	}
	part.Terms.trim(maxTeamTerms, task)
	return append(l[max(len(l)+1-maxTeams, 0):], part)
}

// Terms sums the teams' counts, for Index.Teach.
func (l Lesson) Terms() Terms {
	sum := Terms{}
	for _, part := range l {
		for term, count := range part.Terms {
			sum[term] += count
		}
	}
	sum.trim(maxLearnedTerms, nil)
	return sum
}

// trim drops the rarest terms, other than the spared ones, until limit are left.
func (t Terms) trim(limit int, spared Terms) {
	if len(t) <= limit {
		return
	}
	rarest := NewTop(len(t)-limit, func(a, b string) int { return cmp.Or(cmp.Compare(t[a], t[b]), cmp.Compare(b, a)) })
	for term := range t {
		if spared[term] == 0 {
			rarest.Offer(term)
		}
	}
	for _, term := range rarest.Sorted() {
		delete(t, term)
	}
}
