package search

import (
	"slices"
	"unicode/utf8"
)

const (
	// maxQueryBytes and maxQueryWords bound a search's cost. The rest of a longer query is not read.
	maxQueryBytes = 8 << 10
	maxQueryWords = 128
	// maxKeywords is the longest query that is taken for keywords, not a sentence.
	maxKeywords = 3
)

// What a guess is worth beside the word itself. The unknown words of a sentence are more often names
// and values than mistakes, so guesses count for less there.
const (
	prefixWeight    = 0.6
	typoWeight      = 0.5
	characterWeight = 0.25
	sentenceWeight  = 0.6
	relativeWeight  = 0.6
)

// repeatedWeight is what a word counts if the query has it more than once.
const repeatedWeight = 1.4

// queryWord is one word of a query.
type queryWord struct {
	text, term string
	// unfinished is set when the reader may still be typing the word.
	unfinished bool
	// known is set when a document that the reader may see holds the term.
	known bool
	// suspect is set when the word may be mistyped, and corrections are then what it may have meant.
	suspect     bool
	corrections []string
	weight      float64
}

// reading is one way to understand a query word.
type reading struct {
	term   string
	weight float64
}

// parse returns a query's distinct words. Stop words stay only if there is nothing else, since "in" may
// be the start of "invoice".
func parse(query string) []queryWord {
	all := words(query, maxQueryWords)
	texts := slices.DeleteFunc(slices.Clone(all), func(w string) bool { return stopWords[w] })
	if len(texts) == 0 && len(all) == 1 {
		texts = all
	}
	var parsed []queryWord
	for i, text := range texts {
		term := stem(text)
		if at := slices.IndexFunc(parsed, func(w queryWord) bool { return w.term == term }); at >= 0 {
			parsed[at].weight = repeatedWeight
		} else {
			unfinished := i == len(texts)-1 && len(texts) <= maxKeywords && text == all[len(all)-1]
			parsed = append(parsed, queryWord{text: text, term: term, unfinished: unfinished, weight: 1})
		}
	}
	return parsed
}

// readings returns, for each word, the word itself and then the guesses at what else it may mean.
func (x *Index) readings(query []queryWord) [][]reading {
	trust := 1.0
	if len(query) > maxKeywords {
		trust = sentenceWeight
	}
	all := make([][]reading, len(query))
	for i, w := range query {
		all[i] = []reading{{w.term, w.weight}}
		guess := func(terms []string, weight float64) {
			for _, term := range terms {
				all[i] = append(all[i], reading{term, weight * w.weight})
			}
		}
		if chars := pairCharacters(w.text); chars != nil {
			if !w.known {
				guess(slices.DeleteFunc(chars, func(c string) bool { return stopWords[c] }), characterWeight*trust)
			}
			continue
		}
		guess(x.vocabulary.relatives(w.term), relativeWeight)
		if w.unfinished || w.suspect && utf8.RuneCountInString(w.text) >= 3 {
			guess(x.vocabulary.completions(w.text), prefixWeight*trust)
		}
		guess(w.corrections, typoWeight*trust)
	}
	return all
}
