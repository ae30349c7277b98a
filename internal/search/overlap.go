package search

// Words is the set of a text's stems, without the words that say nothing.
type Words map[string]bool

// WordsOf reads a text as the index does.
func WordsOf(text string) Words {
	set := Words{}
	for _, w := range words(text, maxFieldWords) {
		if !stopWords[w] {
			set[stem(w)] = true
		}
	}
	return set
}

// Overlap is the share of the two sets' words that both have, from 0 to 1.
func (a Words) Overlap(b Words) float64 {
	shared := 0
	for w := range a {
		if b[w] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}
