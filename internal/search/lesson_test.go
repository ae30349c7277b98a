package search_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"skillyard/internal/search"
)

func ids(hits []search.Hit) (found []int64) {
	for _, hit := range hits {
		found = append(found, hit.ID)
	}
	return found
}

func TestOnlyImpersonalStemsAreKeptOfATask(t *testing.T) {
	for task, want := range map[string][]string{
		"Please refund the refunded orders": {"order", "refund"},
		"mail jo.doe@corp.example, ｊｏ＠ｃｏｒｐ．ｅｘａｍｐｌｅ or jörg@例子.example": {"mail"},
		"card 4111 1111 1111 1111, phone +1 (555) 010-9999, 42":        {"card", "phone"},
		"open https://corp.example/plans www.corp.example":             {"open"},
		"use sk-live-a8Fk20dLq password=opensesame":                    {"use"},
		"convert mp3.":  {"convert", "mp", "mp3"},
		"退款13800138000": {"退款"},
	} {
		require.Equal(t, want, slices.Sorted(maps.Keys(search.TermsOf(task))), task)
	}
}

func TestATopicIgnoresOrderAndInflection(t *testing.T) {
	topic := search.TopicOf("I need to Geocode postcodes for jo@corp.example")
	require.Equal(t, "geocode postcodes", topic.Words)
	require.Equal(t, topic.Key, search.TopicOf("postcode geocoding").Key)
	require.Zero(t, search.TopicOf("the 12345"))
}

func TestWhatIsLearnedOutlivesAVersionButNotATurnToConfidential(t *testing.T) {
	index, doc := search.NewIndex(), search.Document{ID: 1, Name: "forecast"}
	index.Teach(1, search.TermsOf("umbrellas"))
	for range 2 {
		index.Put(doc)
		require.Equal(t, []int64{1}, ids(index.Search("umbrella", nil)))
	}
	index.Teach(1, search.TermsOf("forecast raincoat"))
	require.Empty(t, index.Search("umbrella", nil))
	doc.Sensitive = true
	index.Put(doc)
	require.Empty(t, index.Search("raincoat", nil))
	index.Teach(1, nil)
	require.Equal(t, []int64{1}, ids(index.Search("forecasts", nil)))
}

func TestAFloodIsBoundedAndOutranksNoSkillsOwnWords(t *testing.T) {
	lesson := search.Lesson{}.Add(1, search.TermsOf("umbrella"))
	for i := range 2000 {
		lesson = lesson.Add(2, search.Terms{"weather": 1, fmt.Sprint("junk", i): 1})
	}
	terms := lesson.Terms()
	require.Len(t, terms, 401)
	require.EqualValues(t, 1, terms["umbrella"], "another team's word stays")
	require.EqualValues(t, 15, terms["weather"])
	for team := range int64(100) {
		lesson = lesson.Add(team, search.Terms{"weather": 1})
	}
	require.Len(t, lesson, 25)

	index := search.NewIndex()
	index.Put(search.Document{ID: 1, Name: "lottery_draw", Description: "Picks the numbers."})
	index.Put(search.Document{ID: 2, Name: "weather_now", Description: "Reports the weather."})
	index.Teach(1, search.Terms{"weather": 375})
	require.Equal(t, []int64{2, 1}, ids(index.Search("weather", nil)))
}

func TestALearnedTypoIsStillCorrected(t *testing.T) {
	index := search.NewIndex()
	index.Put(search.Document{ID: 1, Name: "invoice_reader"})
	index.Put(search.Document{ID: 2, Name: "other"})
	index.Teach(2, search.TermsOf("invoce"))
	require.ElementsMatch(t, []int64{1, 2}, ids(index.Search("invoce", nil)))
}

func TestMeaningNeverDisplacesAnExactName(t *testing.T) {
	index := search.NewIndex()
	index.Put(search.Document{ID: 1, Name: "refund"})
	index.Put(search.Document{ID: 2, Name: "refund_order", Description: "Refund a refund."})
	hits := search.Fuse(index.Match("refund", nil), []search.Hit{{ID: 2, Score: 0.6}, {ID: 3, Score: 0.1}})
	slices.SortFunc(hits, search.BestFirst)
	require.Equal(t, []int64{1, 2, 3}, ids(hits))
}

func TestTopIsTheStartOfTheSortedWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values, size := rapid.SliceOfN(rapid.IntRange(0, 30), 1, 60).Draw(t, "values"), rapid.IntRange(1, 8).Draw(t, "size")
		top := search.NewTop(size, func(a, b int) int { return a - b })
		for _, value := range values {
			top.Offer(value)
		}
		slices.Sort(values)
		require.Equal(t, values[:min(size, len(values))], top.Sorted())
	})
}
