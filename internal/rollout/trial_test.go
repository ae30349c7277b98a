package rollout

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestVerdicts(t *testing.T) {
	well := Counts{Calls: 2000, Errors: 20, Refusals: 40}
	for _, c := range []struct {
		trial  Trial
		want   Verdict
		reason string
	}{
		{Trial{Canary: Counts{100, 1, 2}, Stable: well, Age: StepTime - time.Second}, Watching, "as well as"},
		{Trial{Canary: Counts{100, 1, 2}, Stable: well, Age: StepTime}, Sound, "as well as"},
		{Trial{Canary: Counts{100, 15, 2}, Stable: well}, Worse, "It failed 15 of 100 calls (15.0%), against 1.0% for the stable version."},
		{Trial{Canary: Counts{20, 0, 20}, Stable: well}, Worse, "It refused 20 of 20"},
		{Trial{Canary: Counts{19, 0, 19}, Stable: well}, Watching, "It has had 19"},
		{Trial{Canary: Counts{5, 5, 0}, BreakerOpened: true}, Worse, "breaker opened"},
		{Trial{Canary: Counts{10000, 400, 200}, Stable: well}, Worse, "(4.0%)"},
		{Trial{Canary: Counts{10000, 399, 200}, Stable: well, Age: StepTime}, Sound, "as well as"},
		{Trial{Canary: Counts{100, 40, 0}, Stable: Counts{2000, 800, 0}, Age: StepTime}, Sound, "as well as"},
		{Trial{Canary: Counts{100, 100, 0}, Stable: Counts{2000, 2000, 0}, Age: StepTime}, Watching, "both fail most calls"},
		{Trial{Canary: Counts{100, 1, 0}, Stable: Counts{2000, 2000, 0}, Age: StepTime}, Sound, "as well as"},
		{Trial{Canary: Counts{20, 1, 0}, Stable: well, Age: StepTime}, Undecided, "could still be chance"},
		{Trial{Canary: Counts{500, 0, 0}, Age: StepTime}, Undecided, "the stable one 0"},
	} {
		require.Equal(t, c.want, c.trial.Verdict(), "%+v", c.trial)
		require.Contains(t, c.trial.Reason(), c.reason)
	}
}

func TestSteps(t *testing.T) {
	for from, want := range map[int]int{1: 20, 5: 20, 20: 50, 25: 50, 50: 100, 99: 100} {
		require.Equal(t, want, NextShare(from))
	}
}
