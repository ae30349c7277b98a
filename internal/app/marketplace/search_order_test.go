package marketplace

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOneFiveStarVoteDoesNotBeatFiftyGoodOnes(t *testing.T) {
	order, err := orderBy("rating")
	require.NoError(t, err)
	want := []Rating{{4.8, 50}, {5, 1}, {2, 10}, {}}
	results := mapped(want, func(r Rating) result { return result{row: new(rowOf(&Card{Rating: r}, nil))} })
	slices.Reverse(results)
	slices.SortFunc(results, order)
	require.Equal(t, want, mapped(results, func(r result) Rating { return r.card.Rating }))
}
