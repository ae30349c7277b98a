// Package rollout holds the rules by which a new version is judged, as a canary or in shadow.
package rollout

import (
	"fmt"
	"math"
	"time"
)

const (
	// StepTime is how long a canary must be sound before it gets more calls.
	StepTime = 10 * time.Minute
	// EnoughCalls is the least that each version needs for a comparison.
	EnoughCalls = 20
	// margin is how much worse a rate must be to count.
	margin = 0.03
	// evidence is the least log-likelihood ratio that rules chance out. It is far above that of a
	// single test, because a rollout is looked at hundreds of times. The simulation checks it.
	evidence = 8
)

// NextShare is the percentage of calls that follows a sound step.
func NextShare(percent int) int {
	for _, step := range []int{20, 50} {
		if percent < step {
			return step
		}
	}
	return 100
}

// Counts are one version's calls in a step.
type Counts struct{ Calls, Errors, Refusals int64 }

// ErrorRate is from 0 to 1.
func (c Counts) ErrorRate() float64 { return rate(c.Errors, c.Calls) }

// RefusalRate is from 0 to 1.
func (c Counts) RefusalRate() float64 { return rate(c.Refusals, c.Calls) }

func rate(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// Trial is a canary and the stable version over the same time: since the canary's share last changed.
type Trial struct {
	Canary, Stable Counts
	Age            time.Duration
	BreakerOpened  bool
}

// Verdict is what a trial shows so far.
type Verdict string

// The verdicts.
const (
	Watching Verdict = "watching"
	Sound    Verdict = "sound"
	Worse    Verdict = "worse"
	// Undecided is a step whose time is up, with too few calls to show it either sound or worse.
	Undecided Verdict = "too_little_traffic"
)

// Verdict judges the trial.
func (t Trial) Verdict() Verdict {
	errors, refusals := t.errors(), t.refusals()
	switch {
	case t.BreakerOpened || errors.proven() || refusals.proven():
		return Worse
	case t.Age < StepTime || errors.bothBroken():
		return Watching
	case !errors.enough() || errors.looksWorse() || refusals.looksWorse():
		return Undecided
	}
	return Sound
}

// Reason gives the grounds of the verdict, as a sentence about the canary.
func (t Trial) Reason() string {
	errors, refusals := t.errors(), t.refusals()
	switch {
	case errors.proven():
		return errors.words() + "."
	case refusals.proven():
		return refusals.words() + "."
	case t.BreakerOpened:
		return "Its breaker opened."
	case !errors.enough():
		return fmt.Sprintf("A comparison needs %d calls on each version. It has had %d, and the stable one %d.", EnoughCalls, t.Canary.Calls, t.Stable.Calls)
	case errors.bothBroken():
		return errors.words() + ". It stays at this share while both fail most calls."
	case errors.looksWorse():
		return errors.words() + ", which could still be chance."
	case refusals.looksWorse():
		return refusals.words() + ", which could still be chance."
	}
	return fmt.Sprintf("It did as well as the stable version on %d calls.", t.Canary.Calls)
}

// contrast is one kind of bad ending on both versions.
type contrast struct {
	verb                               string
	bad, calls, stableBad, stableCalls int64
}

func (t Trial) errors() contrast {
	return contrast{"failed", t.Canary.Errors, t.Canary.Calls, t.Stable.Errors, t.Stable.Calls}
}

func (t Trial) refusals() contrast {
	return contrast{"refused", t.Canary.Refusals, t.Canary.Calls, t.Stable.Refusals, t.Stable.Calls}
}

func (c contrast) enough() bool { return min(c.calls, c.stableCalls) >= EnoughCalls }

func (c contrast) looksWorse() bool {
	const rounding = 1e-9
	return rate(c.bad, c.calls)-rate(c.stableBad, c.stableCalls) >= margin-rounding
}

// bothBroken is an outage, in which being no worse says nothing for a canary.
func (c contrast) bothBroken() bool {
	return c.enough() && 2*c.bad > c.calls && 2*c.stableBad > c.stableCalls
}

// proven is a G-test: how much better two rates explain the counts than one shared rate does.
func (c contrast) proven() bool {
	return c.enough() && c.looksWorse() &&
		logLikelihood(c.bad, c.calls)+logLikelihood(c.stableBad, c.stableCalls)-logLikelihood(c.bad+c.stableBad, c.calls+c.stableCalls) >= evidence
}

func logLikelihood(bad, calls int64) float64 {
	if bad == 0 || bad == calls {
		return 0
	}
	p := rate(bad, calls)
	return float64(bad)*math.Log(p) + float64(calls-bad)*math.Log(1-p)
}

func (c contrast) words() string {
	return fmt.Sprintf("It %s %d of %d calls (%.1f%%), against %.1f%% for the stable version",
		c.verb, c.bad, c.calls, 100*rate(c.bad, c.calls), 100*rate(c.stableBad, c.stableCalls))
}

// Failing reports whether a version's last calls rule it out as one to go back to.
func (c Counts) Failing() bool {
	const leastCalls, mostErrors = 5, 0.15
	return c.Calls >= leastCalls && c.ErrorRate() > mostErrors
}
