package lru

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACacheStaysWithinItsWeightAndKeepsWhatIsUsed(t *testing.T) {
	c := Weighed(10, func(_, value string) int { return len(value) })
	c.Set("a", "1234")
	c.Set("b", "12")
	c.Set("b", "1234")
	c.Get("a")
	require.Equal(t, "123", c.GetOrMake("c", func() string { return "123" }))
	require.Equal(t, []string{"a", "c"}, c.entries.Keys())

	c.RemoveIf("a", func(value string) bool { return value == "1234" })
	require.Equal(t, 3, c.weight)
	c.Set("huge", "12345678901")
	require.Zero(t, c.weight)
}
