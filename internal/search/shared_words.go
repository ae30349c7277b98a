package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"skillyard/internal/db"
)

// A word is shown to a skill's owner only once it is nobody's own: several teams have each used it more than once.
const (
	leastTeams        = 2
	leastTasksPerTeam = 2
	maxSharedWords    = 5
)

// Spellings gives a word for each stem, since a stem such as "invoic" is not one.
type Spellings map[string]string

// SpellingsOf spells the terms of TermsOf.
func SpellingsOf(task string) Spellings {
	spellings := Spellings{}
	for _, w := range words(impersonal(task), maxTaskWords) {
		if saysSomething(w) {
			spellings.offer(stem(w), w)
		}
	}
	return spellings
}

// offer keeps the shortest spelling, which is usually the plain form.
func (s Spellings) offer(term, word string) {
	if kept, ok := s[term]; word != "" && (!ok || cmp.Or(cmp.Compare(len(word), len(kept)), cmp.Compare(word, kept)) < 0) {
		s[term] = word
	}
}

// spell comes after Add. It keeps the spelling of just those terms that could be shown.
func (t *TeamTerms) spell(task Spellings) {
	kept := Spellings{}
	for term, count := range t.Terms {
		if count >= leastTasksPerTeam {
			kept.offer(term, t.Spellings[term])
			kept.offer(term, task[term])
		}
	}
	t.Spellings = kept
}

// SharedWords returns the few words that callers most have in common and that the texts lack.
// They come in alphabetical order and without counts, so that they tell nothing of any one task.
func (l Lesson) SharedWords(texts ...string) (shared []string) {
	teams, spellings := map[string]int{}, Spellings{}
	for _, part := range l {
		for term, word := range part.Spellings {
			teams[term]++
			spellings.offer(term, word)
		}
	}
	for _, w := range words(strings.Join(texts, " "), maxFieldWords) {
		delete(teams, stem(w))
	}
	maps.DeleteFunc(teams, func(_ string, count int) bool { return count < leastTeams })
	uses := l.Terms()
	terms := slices.SortedFunc(maps.Keys(teams), func(a, b string) int {
		return cmp.Or(cmp.Compare(teams[b], teams[a]), cmp.Compare(uses[b], uses[a]), cmp.Compare(a, b))
	})
	for _, term := range terms[:min(len(terms), maxSharedWords)] {
		shared = append(shared, spellings[term])
	}
	slices.Sort(shared)
	return shared
}

// LessonOf reads what has been learned about a skill.
func LessonOf(tx db.Tx, skillID int64) (Lesson, error) {
	var stored StoredLesson
	err := tx.Raw("SELECT * FROM search_lessons WHERE skill_id = ?", skillID).Scan(&stored).Error
	return stored.Lesson, err
}
