package gateway

import (
	"context"
	"math/rand/v2"
)

// trialOneIn is how many of a degraded version's calls there are for each that reaches it, to show when it is well.
const trialOneIn = 5

// degraded reports whether an alert has degraded the version that the call goes to.
func (c *call) degraded() bool {
	return c.access.DegradedVersionID == c.target.VersionID && c.target.VersionID != 0
}

// divert answers from the fallback without running the skill. tried is true if the fallback was asked.
func (g *Gateway) divert(ctx context.Context, c *call) (tried, answered bool) {
	if !c.degraded() {
		return false, false
	}
	if rand.N(trialOneIn) == 0 { //nolint:gosec // Nothing depends on guessing it.
		c.decide("fallback", "An alert has degraded this version. This call runs, to see whether it is well again.")
		return false, false
	}
	c.decide("fallback", "An alert has degraded this version, so its fallback is asked first.")
	if !g.askBackups(ctx, c) && !g.standIn(c) {
		return true, false
	}
	c.hint("This is a fallback answer, because %s is failing and slow. It was not charged.", c.access.Skill)
	return true, true
}
