package search

import (
	"cmp"
	"slices"
)

// alikeWords is how many shared words are compared. The commoner ones say least and cost most.
const alikeWords = 10

// Alike returns, in no order, the documents that share the rarest words of one document's text.
// The text was not typed, so nothing in it is taken for a prefix or a typo.
func (x *Index) Alike(text string) []Hit {
	parsed := parse(text)
	x.mu.RLock()
	defer x.mu.RUnlock()
	holders := func(w queryWord) int { return len(x.postings[w.term]) }
	slices.SortStableFunc(parsed, func(a, b queryWord) int { return cmp.Compare(holders(a), holders(b)) })
	var query [][]reading
	shared := 0
	for _, w := range parsed {
		if holders(w) > 1 {
			shared++
		}
		if shared <= alikeWords {
			query = append(query, []reading{{w.term, w.weight}})
		}
	}
	return x.score(query, "")
}
