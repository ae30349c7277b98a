package search_test

import (
	"bytes"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"skillyard/internal/search"
)

func TestRanking(t *testing.T) {
	var expected struct {
		Skills  []search.Document
		Queries []struct {
			Why, Query, First string
			Finds, Omits      []string
			Nothing           bool
		}
	}
	content, err := os.ReadFile("testdata/ranking.yaml")
	require.NoError(t, err)
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	require.NoError(t, decoder.Decode(&expected))
	index := search.NewIndex()
	for i, doc := range expected.Skills {
		doc.ID = int64(i)
		index.Put(doc)
	}
	for _, want := range expected.Queries {
		t.Run(want.Why, func(t *testing.T) {
			names := []string{}
			for _, hit := range index.Search(want.Query, nil) {
				names = append(names, expected.Skills[hit.ID].Name)
			}
			require.Equal(t, want.Nothing, len(names) == 0, "found %v", names)
			if want.First != "" {
				require.Equal(t, want.First, names[0])
			}
			require.Subset(t, names, want.Finds)
			for _, name := range want.Omits {
				require.NotContains(t, names, name)
			}
		})
	}
}

func TestHiddenDocumentsNeitherShowNorStopACorrection(t *testing.T) {
	index := search.NewIndex()
	index.Put(search.Document{ID: 1, Name: "merger"})
	index.Put(search.Document{ID: 2, Name: "merge_files"})
	hits := index.Search("merger", func(id int64) bool { return id != 1 })
	require.Len(t, hits, 1)
	require.EqualValues(t, 2, hits[0].ID)
}

func TestAHiddenWordDoesNotTakeACorrectionFromOneFurtherAway(t *testing.T) {
	index := search.NewIndex()
	index.Put(search.Document{ID: 1, Name: "plan", Description: "nightjar"})
	index.Put(search.Document{ID: 2, Name: "lamp", Description: "lightbar"})
	for hidden, want := range map[int64]int64{0: 1, 1: 2} {
		hits := index.Search("nightzar", func(id int64) bool { return id != hidden })
		require.Len(t, hits, 1)
		require.Equal(t, want, hits[0].ID)
	}
}

func TestAlikeGoesByTheRarestSharedWordsAndGuessesNothing(t *testing.T) {
	const rare = "alpha bravo charlie delta echo foxtrot golf hotel india juliet"
	index := search.NewIndex()
	for id, words := range []string{rare + " common unique", rare, "common", "common", "uniqeu"} {
		index.Put(search.Document{ID: int64(id), Description: words})
	}
	ids := func(text string) (ids []int64) {
		for _, hit := range index.Alike(text) {
			ids = append(ids, hit.ID)
		}
		return ids
	}
	require.ElementsMatch(t, []int64{0, 1}, ids(rare+" common unique"))
	require.ElementsMatch(t, []int64{0, 2, 3}, ids("common unique"))
}

func TestAnIndexDoesNotDependOnItsHistory(t *testing.T) {
	text := rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(strings.Fields("pay pays payment paymnet payRoll roll the 订单 单 x1 \x00 \xff")), 0, 4),
		func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		edited, current := search.NewIndex(), map[int64]search.Document{}
		for range rapid.IntRange(0, 30).Draw(t, "edits") {
			id := rapid.Int64Range(0, 5).Draw(t, "id")
			if rapid.Bool().Draw(t, "remove") {
				edited.Remove(id)
				delete(current, id)
				continue
			}
			current[id] = search.Document{ID: id, Name: text.Draw(t, "name"), Description: text.Draw(t, "description")}
			edited.Put(current[id])
		}
		fresh := search.NewIndex()
		for _, doc := range current {
			fresh.Put(doc)
		}
		query := text.Draw(t, "query")
		require.Equal(t, fresh.Search(query, nil), edited.Search(query, nil))
	})
}

func TestAReplacedDocumentIsNeverMissing(t *testing.T) {
	index := search.NewIndex()
	doc := search.Document{ID: 1, Name: "convert_units"}
	index.Put(doc)
	var writer sync.WaitGroup
	writer.Go(func() {
		for range 500 {
			index.Put(doc)
		}
	})
	for range 500 {
		require.Len(t, index.Search("unit", nil), 1)
	}
	writer.Wait()
}

func TestAHugeQueryIsReadFromItsStart(t *testing.T) {
	index := search.NewIndex()
	index.Put(search.Document{ID: 1, Name: "early"})
	index.Put(search.Document{ID: 2, Name: "late"})
	hits := index.Search("early "+strings.Repeat("padding ", 1<<20)+"late", nil)
	require.Len(t, hits, 1)
	require.EqualValues(t, 1, hits[0].ID)
}
