package rollout

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	rollouts = 1000
	// As the server does it.
	lookEvery, breakerFailures, firstShare = 2 * time.Second, 5, 5
	// patience is when a simulated owner stops waiting for an undecided canary.
	patience = 3 * time.Hour
)

type behaviour struct{ errors, refusals float64 }

// call counts one call, and returns the failures in a row after it, as a breaker counts them.
func (b behaviour) call(random *rand.Rand, counts *Counts, inARow int) int {
	counts.Calls++
	switch draw := random.Float64(); {
	case draw < b.errors:
		counts.Errors++
		return inARow + 1
	case draw < b.errors+b.refusals:
		counts.Refusals++
		return inARow
	}
	return 0
}

// rollOut takes a canary from its first share until it is withdrawn or has all calls, judging at every look.
func rollOut(random *rand.Rand, perSecond int, stable, canary behaviour) (withdrawn bool, after time.Duration, calls int) {
	var trial Trial
	share, inARow := firstShare, 0
	for ; share < 100 && after < patience; after += lookEvery {
		for range perSecond * int(lookEvery.Seconds()) {
			if random.IntN(100) >= share {
				stable.call(random, &trial.Stable, 0)
				continue
			}
			calls++
			inARow = canary.call(random, &trial.Canary, inARow)
			trial.BreakerOpened = trial.BreakerOpened || inARow >= breakerFailures
		}
		trial.Age += lookEvery
		if verdict := trial.Verdict(); verdict == Worse {
			return true, after + lookEvery, calls
		} else if verdict == Sound {
			trial, share = Trial{}, NextShare(share)
		}
	}
	return false, after, calls
}

// simulate returns the share of rollouts that were withdrawn, and the median time to that.
func simulate(t *testing.T, perSecond int, stable, canary behaviour) (share float64, median time.Duration) {
	random := rand.New(rand.NewPCG(7, uint64(perSecond)))
	var times []time.Duration
	var calls []int
	for range rollouts {
		if withdrawn, after, n := rollOut(random, perSecond, stable, canary); withdrawn {
			times, calls = append(times, after), append(calls, n)
		}
	}
	share = float64(len(times)) / rollouts
	if share < 0.5 {
		t.Logf("%2d calls/s, %v against %v: %.1f%% withdrawn", perSecond, canary, stable, 100*share)
		return share, patience
	}
	slices.Sort(times)
	slices.Sort(calls)
	median = times[len(times)/2]
	t.Logf("%2d calls/s, %v against %v: %.1f%% withdrawn, half within %s and %d calls", perSecond, canary, stable, 100*share, median, calls[len(calls)/2])
	return share, median
}

func TestSimulatedEquallyGoodVersionsAreSeldomWithdrawn(t *testing.T) {
	for _, perSecond := range []int{1, 10} {
		for _, both := range []behaviour{{0.01, 0.02}, {0.05, 0.05}, {0.05, 0.3}} {
			share, _ := simulate(t, perSecond, both, both)
			require.Less(t, share, 0.02)
		}
	}
}

func TestSimulatedWorseVersionsAreCaught(t *testing.T) {
	stable := behaviour{0.01, 0.02}
	for _, c := range []struct {
		canary behaviour
		least  float64
		within time.Duration
	}{
		{behaviour{1, 0}, 1, 15 * time.Second},
		{behaviour{0.01, 0.5}, 1, time.Minute},
		{behaviour{0.21, 0.02}, 1, time.Minute},
		{behaviour{0.11, 0.02}, 1, 3 * time.Minute},
		{behaviour{0.06, 0.02}, 0.99, StepTime},
		{behaviour{0.04, 0.02}, 0.9, 2 * StepTime},
	} {
		share, median := simulate(t, 10, stable, c.canary)
		require.GreaterOrEqual(t, share, c.least)
		require.LessOrEqual(t, median, c.within)
	}
}
