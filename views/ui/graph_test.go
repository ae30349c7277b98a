package ui

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGraphArrowsRunRightwardAndCyclesEnd(t *testing.T) {
	edges := func(pairs ...int) (all []GraphEdge) {
		for i := 0; i < len(pairs); i += 2 {
			all = append(all, GraphEdge{From: pairs[i], To: pairs[i+1]})
		}
		return all
	}
	require.Equal(t, []int{0, 1, 2}, graphColumns(3, edges(0, 1, 1, 2, 0, 2)))
	require.Equal(t, []int{2, 1, 0, 1}, graphColumns(4, edges(1, 0, 2, 1, 3, 0)), "a caller stands beside what it calls")
	require.Equal(t, []int{0, 1}, graphColumns(2, edges(0, 1, 1, 0)))
}
