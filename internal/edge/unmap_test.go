package edge

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheProgramsUnchangedPagesAreUnmapped(t *testing.T) {
	const program = "/opt/my tools/skillyard"
	entry := func(span, rights, file string, anonymous, swap int) string {
		return fmt.Sprintf("%s %s 00000000 fe:00 99    %s\nRss:  80 kB\nAnonymous:  %d kB\nSwap:  %d kB\nSwapPss:  0 kB\nVmFlags: rd mr\n", span, rights, file, anonymous, swap)
	}
	smaps := entry("00400000-00500000", "r-xp", program, 0, 0) + entry("00500000-00600000", "r--p", program, 40, 0) +
		entry("00600000-00700000", "r--p", program, 0, 4) + entry("00700000-00800000", "rw-p", program, 0, 0) +
		entry("00800000-00900000", "r-xp", "", 0, 0) + entry("00900000-00a00000", "r--p", program, 0, 0)
	require.Equal(t, []mapping{{0x400000, 0x500000}, {0x900000, 0xa00000}}, unchangedMappings(smaps, program))
}
