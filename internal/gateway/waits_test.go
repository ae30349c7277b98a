package gateway

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWaitThatWouldCloseACircleIsRefused(t *testing.T) {
	var w waits
	endFirst, ok := w.begin([]string{"top", "a"}, "b")
	require.True(t, ok)
	_, ok = w.begin([]string{"b"}, "c")
	require.True(t, ok)
	_, ok = w.begin([]string{"c"}, "a")
	require.False(t, ok)
	_, ok = w.begin([]string{"other"}, "a")
	require.True(t, ok)
	endFirst()
	_, ok = w.begin([]string{"c"}, "a")
	require.True(t, ok)
}
