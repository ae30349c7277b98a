package search

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

// vocabulary holds the indexed words as they were written, since a prefix or a typo of a word
// need not resemble its stem.
type vocabulary struct {
	byText map[string]*word
	shapes []shape
	// families holds the words by the first letters of their terms.
	families map[string][]*word
}

type word struct {
	text, term string
	documents  int
	position   int // in shapes
}

// shape rules out nearly every word without reading it, which keeps a scan of them all cheap.
type shape struct {
	letters uint32 // one bit for each letter present
	length  int
	word    *word
}

func shapeOf(text string) shape {
	var s shape
	for _, r := range text {
		s.letters |= 1 << (r % 32)
		s.length++
	}
	return s
}

func (v *vocabulary) use(text string) *word {
	w := v.byText[text]
	if w == nil {
		w = &word{text: text, term: stem(text), position: len(v.shapes)}
		s := shapeOf(text)
		s.word = w
		v.byText[text], v.shapes = w, append(v.shapes, s)
		if key := familyOf(w.term); key != "" {
			v.families[key] = append(v.families[key], w)
		}
	}
	w.documents++
	return w
}

func (v *vocabulary) release(w *word) {
	if w.documents--; w.documents > 0 {
		return
	}
	last := len(v.shapes) - 1
	v.shapes[w.position] = v.shapes[last]
	v.shapes[w.position].word.position = w.position
	v.shapes = slices.Delete(v.shapes, last, last+1)
	delete(v.byText, w.text)
	if key := familyOf(w.term); key != "" {
		deleteAt(v.families, key, slices.Index(v.families[key], w))
	}
}

// completions returns the terms of the words that begin with prefix.
func (v *vocabulary) completions(prefix string) []string {
	typed := shapeOf(prefix)
	var found []*word
	for _, s := range v.shapes {
		if s.length > typed.length && s.letters&typed.letters == typed.letters && strings.HasPrefix(s.word.text, prefix) {
			found = append(found, s.word)
		}
	}
	return commonestTerms(found)
}

// corrections returns the terms of the words that text may be a typo of: those one edit away, then those two away.
func (v *vocabulary) corrections(text string) (byDistance [][]string) {
	typed, edits := shapeOf(text), allowedEdits(text)
	if edits == 0 {
		return nil
	}
	found := make([][]*word, edits)
	for _, s := range v.shapes {
		if s.length < typed.length-edits || s.length > typed.length+edits ||
			bits.OnesCount32(s.letters&^typed.letters) > edits || bits.OnesCount32(typed.letters&^s.letters) > edits {
			continue
		}
		if distance := edlib.OSADamerauLevenshteinDistance(text, s.word.text); distance > 0 && distance <= edits {
			found[distance-1] = append(found[distance-1], s.word)
		}
	}
	for _, words := range found {
		byDistance = append(byDistance, commonestTerms(words))
	}
	return byDistance
}

// allowedEdits is zero for short words and numbers, where one edit makes something else entirely.
func allowedEdits(text string) int {
	switch length := utf8.RuneCountInString(text); {
	case length < 4 || strings.ContainsFunc(text, unicode.IsDigit):
		return 0
	case length < 8:
		return 1
	}
	return 2
}

// maxGuesses bounds the terms that one prefix or typo stands for.
const maxGuesses = 50

func commonestTerms(found []*word) []string {
	slices.SortFunc(found, func(a, b *word) int {
		return cmp.Or(cmp.Compare(b.documents, a.documents), strings.Compare(a.text, b.text))
	})
	var terms []string
	for _, w := range found {
		if len(terms) < maxGuesses && !slices.Contains(terms, w.term) {
			terms = append(terms, w.term)
		}
	}
	return terms
}
