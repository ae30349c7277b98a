package search

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// Hit is a document that matches a query. Scores compare only within one search.
type Hit struct {
	ID    int64
	Score float64
	// Exact is set if the query is the document's name.
	Exact bool
}

// BM25's constants: how soon repeating a word stops helping, and how much a long text is discounted.
const (
	saturation     = 1.2 * descriptionWeight
	lengthDiscount = 0.65
)

// Learned terms are a field of their own, so that much use never dilutes what a skill says of itself.
const (
	// learnedWeight is what a word of one task counts. It halves once learnedHalving words have been learned.
	learnedWeight  = 3
	learnedHalving = 200
	// learnedCeiling keeps any number of tasks below a word that is in both the name and the description.
	learnedCeiling = nameWeight + descriptionWeight - 1
)

// Search returns every matching document that keep accepts, best first and then by ID. A nil keep accepts all.
// The index is not locked while keep runs, and keep may be asked about a document more than once.
func (x *Index) Search(query string, keep func(id int64) bool) []Hit {
	hits := x.Match(query, keep)
	slices.SortFunc(hits, BestFirst)
	return hits
}

// BestFirst orders hits by score, and then by ID.
func BestFirst(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Compare(a.ID, b.ID)
}

// Match is Search in no order, for a caller that wants only the first few.
func (x *Index) Match(query string, keep func(id int64) bool) []Hit {
	if keep == nil {
		keep = func(int64) bool { return true }
	}
	query = query[:min(len(query), maxQueryBytes)]
	parsed := parse(query)
	x.checkSpelling(parsed, keep)
	return slices.DeleteFunc(x.match(parsed, nameKey(query)), func(h Hit) bool { return !keep(h.ID) })
}

// tally is one document's score so far.
type tally struct {
	total float64
	// best is what the best reading of query word number word has added to total.
	best float64
	word int
}

func (x *Index) match(query []queryWord, name string) []Hit {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.score(x.readings(query), name)
}

// spareTallies saves each search from making a score for every document anew.
var spareTallies = sync.Pool{New: func() any { return new([]tally) }}

// score needs the index locked for reading.
func (x *Index) score(query [][]reading, name string) []Hit {
	spare, _ := spareTallies.Get().(*[]tally)
	defer spareTallies.Put(spare)
	*spare = slices.Grow((*spare)[:0], len(x.entries))[:len(x.entries)]
	tallies := *spare
	clear(tallies)
	for i, readings := range query {
		x.scoreWord(tallies, i, readings)
	}
	top, matches := 0.0, 0
	for _, t := range tallies {
		if t.total > 0 {
			top, matches = max(top, t.total), matches+1
		}
	}
	if name != "" {
		for _, slot := range x.names[name] {
			tallies[slot].total += top + 1
		}
	}
	hits := make([]Hit, 0, matches+1)
	for slot, t := range tallies {
		if t.total > 0 {
			hits = append(hits, Hit{ID: x.entries[slot].id, Score: t.total, Exact: t.total > top})
		}
	}
	return hits
}

// scoreWord adds to each document the BM25 score of the reading that suits it best.
func (x *Index) scoreWord(tallies []tally, word int, readings []reading) {
	documents := float64(len(x.slots))
	perLength := lengthDiscount * documents / float64(max(x.totalLength, 1))
	typed := len(x.postings[readings[0].term])
	for _, r := range readings {
		list := x.postings[r.term]
		// A guess counts as no rarer than the word as typed, so that it cannot outrank it.
		holders := float64(max(len(list), typed))
		weight := r.weight * math.Log(1+(documents-holders+0.5)/(holders+0.5))
		for _, p := range list {
			e := &x.entries[p.slot]
			count := float64(p.count) / (1 - lengthDiscount + perLength*float64(e.length))
			if p.learned > 0 {
				count += min(learnedWeight*float64(p.learned)/(1+float64(e.learnedLength)/learnedHalving), learnedCeiling)
			}
			score := weight * count / (count + saturation)
			t := &tallies[p.slot]
			if t.word != word {
				t.word, t.best = word, 0
			}
			if score > t.best {
				t.total, t.best = t.total+score-t.best, score
			}
		}
	}
}
