package search

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// maxGuessedWords bounds the scans of the vocabulary in one search.
	maxGuessedWords = 8
	// visibilitySample is how many of a term's documents are tried to learn whether the reader sees any.
	visibilitySample = 64
)

// checkSpelling goes only by the documents that keep accepts. A word that only hidden ones hold is
// neither right nor a correction, or the results would betray them.
func (x *Index) checkSpelling(query []queryWord, keep func(id int64) bool) {
	seen := func(term string, own bool) bool { return slices.ContainsFunc(x.sample(term, own), keep) }
	guessed := 0
	for i := range query {
		w := &query[i]
		// A keyword that has only been learned may be a typo that someone else made too.
		w.known = seen(w.term, len(query) <= maxKeywords)
		w.suspect = !w.known && guessed < maxGuessedWords && pairCharacters(w.text) == nil && strings.ContainsFunc(w.text, unicode.IsLetter)
		if !w.suspect {
			continue
		}
		guessed++
		for _, terms := range x.corrections(w.text) {
			if slices.ContainsFunc(terms, func(term string) bool { return seen(term, false) }) {
				w.corrections = terms
				break
			}
		}
	}
}

func (x *Index) corrections(text string) [][]string {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.vocabulary.corrections(text)
}

// sample returns some documents that hold a term, in their own text if own is set.
func (x *Index) sample(term string, own bool) []int64 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	list := x.postings[term]
	tried := min(len(list), visibilitySample)
	ids := make([]int64, 0, tried)
	for i := range tried {
		if p := list[i*len(list)/tried]; p.count > 0 || !own {
			ids = append(ids, x.entries[p.slot].id)
		}
	}
	return ids
}
