package search

import "strings"

// Two terms are relatives if they share their first kinLetters, or if one is the first familyLetters of the other.
const (
	familyLetters = 4
	kinLetters    = 5
)

// familyOf is "" for a term that is short, or not all plain letters.
func familyOf(term string) string {
	if len(term) < familyLetters || strings.ContainsFunc(term, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return ""
	}
	return term[:familyLetters]
}

// relatives returns the terms that the stemmer leaves apart from this one, as it does "analysis" and "analyze".
func (v *vocabulary) relatives(term string) []string {
	var found []*word
	for _, w := range v.families[familyOf(term)] {
		shared := min(len(term), len(w.term), kinLetters)
		if w.term != term && w.term[:shared] == term[:shared] {
			found = append(found, w)
		}
	}
	return commonestTerms(found)
}
