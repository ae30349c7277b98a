package audit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/audit"
)

func TestRefusalsAreBoundedAndAllCounted(t *testing.T) {
	const flood = 10_000
	for name, c := range map[string]struct {
		entry   func(n string) audit.Entry
		entries int
	}{
		"one agent in a loop": {func(string) audit.Entry { return audit.Entry{Actor: "agent:1", Target: "sum"} }, 2},
		"ever new targets":    {func(n string) audit.Entry { return audit.Entry{Actor: "agent:1", Target: n} }, 31},
		"ever new addresses":  {func(n string) audit.Entry { return audit.Entry{Actor: audit.Anonymous, Address: n, Target: "/mcp"} }, 301},
	} {
		var repeats audit.Repeats
		written := 0
		for n := range flood {
			if repeats.Admit(c.entry(fmt.Sprint(n)), "") {
				written++
			}
		}
		require.True(t, repeats.Admit(audit.Entry{Actor: "agent:2", Target: "sum"}, ""), "%s hides nobody else", name)
		counts := repeats.Drain()
		require.Equal(t, c.entries, written+len(counts), name)
		require.Equal(t, flood-written, counts[0].After["times"], name)
		require.True(t, repeats.Admit(c.entry("0"), ""), "%s, in the next round", name)
	}
}
