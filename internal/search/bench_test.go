package search_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"skillyard/internal/search"
)

// BenchmarkSearch mixes keywords and sentences over made-up skills whose words follow Zipf's law.
func BenchmarkSearch(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprintf("skills=%d", size), func(b *testing.B) {
			phrase := phrases(size)
			index := search.NewIndex()
			for id := range size {
				index.Put(search.Document{ID: int64(id), Name: phrase(2), Description: phrase(15), Parameters: phrase(30)})
			}
			var took []time.Duration
			for b.Loop() {
				query := phrase(1+len(took)%12) + "x"
				start := time.Now()
				index.Match(query, nil)
				took = append(took, time.Since(start))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}

func phrases(vocabulary int) func(words int) string {
	random := rand.New(rand.NewPCG(1, 2))
	known := make([]string, vocabulary)
	for i := range known {
		for range 4 + random.IntN(7) {
			known[i] += string('a' + random.Int32N(26))
		}
	}
	zipf := rand.NewZipf(random, 1.1, 10, uint64(vocabulary-1))
	return func(words int) string {
		picked := make([]string, words)
		for i := range picked {
			picked[i] = known[zipf.Uint64()]
		}
		return strings.Join(picked, " ")
	}
}
