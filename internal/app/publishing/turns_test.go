package publishing

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAnUploadWaitsOnlyForItsOwnTeamOrForMemory(t *testing.T) {
	turns := newTurns(3 * smallUpload)
	impatient := func() context.Context {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		t.Cleanup(cancel)
		return ctx
	}
	first, err := turns.take(t.Context(), 1)
	require.NoError(t, err)
	require.NoError(t, first.reserve(t.Context(), 3*smallUpload))
	second, err := turns.take(impatient(), 1)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	second.end()

	other, err := turns.take(t.Context(), 2)
	require.NoError(t, err)
	require.NoError(t, other.reserve(t.Context(), smallUpload))
	require.ErrorIs(t, other.reserve(impatient(), 2*smallUpload), context.DeadlineExceeded)
	first.end()
	require.NoError(t, other.reserve(t.Context(), 2*smallUpload))
}
