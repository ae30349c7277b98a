package health

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStoredHistogramsMerge(t *testing.T) {
	require.Equal(t, Histogram{0: 1, 3: 6, 120: 9_000_000_000}, mergeStored(`{"0": 1, "3": 1}{}{"3": 5, "120": 9000000000}`))
	require.Empty(t, mergeStored(`{}`))
}
