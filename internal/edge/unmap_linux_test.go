package edge

import (
	"testing"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
)

func TestUnmappingTheProgramLowersResidentMemory(t *testing.T) {
	mapped := func() uint64 {
		self, err := procfs.Self()
		require.NoError(t, err)
		status, err := self.NewStatus()
		require.NoError(t, err)
		return status.RssFile + status.RssShmem
	}
	before := mapped()
	unmapProgram()
	require.Less(t, mapped(), before)
}
