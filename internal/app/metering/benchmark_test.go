package metering

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/gateway"
)

// BenchmarkPaidCall is a hold and its settlement, 32 callers at once. The tests' database does not
// flush to disk, so this shows the cost in CPU; cmd/bench shows the whole.
func BenchmarkPaidCall(b *testing.B) {
	f := newFixture(b)
	f.grant(f.buyer, 1<<40)
	var begun atomic.Int64
	var callers errgroup.Group
	b.ReportAllocs()
	b.ResetTimer()
	for range 32 {
		callers.Go(func() error {
			for begun.Add(1) <= int64(b.N) {
				f.clock.Advance(100_000)
				h := f.call(1, "")
				if err := f.Hold(b.Context(), h); err != nil {
					return err
				}
				if err := f.Settle(b.Context(), ending(h, gateway.Succeeded, 1)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(b, callers.Wait())
	b.StopTimer()
	require.EqualValues(b, b.N, f.balance(f.buyer).Spent)
}
