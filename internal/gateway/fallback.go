package gateway

import (
	"context"
	"encoding/json"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// backup is another skill, or another version of this one, that may answer in its place.
type backup struct{ skill, version string }

// words does not name another skill, which the caller may have no right to see.
func (b backup) words() string {
	if b.version == "" {
		return "The backup skill"
	}
	return "The backup version, " + b.version + ","
}

// backups is empty for a backup's own call, so that two skills may back each other up.
func (c *call) backups() (backups []backup) {
	m := c.target.Manifest
	if c.Parent != nil && !c.Parent.Dependency {
		return nil
	}
	if m.Fallback.Skill != "" && !(Lineage{Chain: c.ancestors()}).passesThrough(m.Fallback.Skill) {
		backups = append(backups, backup{skill: m.Fallback.Skill})
	}
	if version := m.VersionPolicy.Fallback; version != "" && version != m.Version {
		// It runs as the owner, so the caller's own right to that version is checked here.
		if target, err := c.access.Choose(version); err == nil && target.Version == version {
			backups = append(backups, backup{m.Name, version})
		}
	}
	return backups
}

// fallBack answers for a skill that could not. How far it goes depends on the breaker's stage:
// nowhere on a first failure, to a backup once degraded, and on to a stand-in answer once open.
// An error whose code is in fallback_on goes all the way at any stage, as does any failure of a
// version that an alert has degraded.
func (g *Gateway) fallBack(ctx context.Context, c *call, next handler) error {
	tried, answered := g.divert(ctx, c)
	if answered {
		return nil
	}
	if err := next(ctx, c); err != nil || c.result.Err == nil || c.terminated() || tried {
		return err
	}
	policy, cause, outcome := c.target.Manifest.Fallback, c.result.Err, c.result.Outcome
	listed := matchesAny(policy.On, cause.Code) || matchesAny(policy.On, c.last.ownCode)
	open := outcome.Unhealthy() && (c.stage == Open || c.stage == HalfOpen || c.degraded())
	degraded := outcome.Unhealthy() && c.stage == Degraded && len(policy.On) == 0
	if (listed || open || degraded) && g.askBackups(ctx, c) || (listed || open) && g.standIn(c) {
		c.cause = Cause{outcome, cause}
		c.hint("This is a fallback answer, because %s could not answer (%s). It was not charged.", c.access.Skill, cause.Code)
	}
	return nil
}

func (g *Gateway) askBackups(ctx context.Context, c *call) bool {
	backups := c.backups()
	if len(backups) > 0 && c.result.Outcome == Unknown && !c.target.Manifest.Limits.Idempotent {
		c.decide("fallback", "No backup is asked: the skill may have done its work, and it is not idempotent.")
		return false
	}
	until := time.Now().Add(c.timeout())
	if c.Parent != nil {
		until = time.Now().Add(min(c.timeout(), timeLeft(ctx)))
	}
	for _, b := range backups {
		if limit := time.Until(until); limit > 0 && ctx.Err() == nil && c.ask(ctx, b, limit) {
			return true
		}
	}
	return false
}

func (c *call) ask(ctx context.Context, b backup, limit time.Duration) bool {
	parent := &Parent{CallID: c.result.CallID.String(), TeamID: c.originTeam(), Classification: c.classification(), Marks: c.target.Marks, Limit: limit}
	if above := c.Parent; above != nil {
		parent.Marked, parent.Secrets, parent.Chain = above.Marked, above.Secrets, above.Chain
	}
	result, err := c.access.CallAsOwner(ctx, b.skill, Request{
		Version: b.version, Input: c.Input, EndUser: c.EndUser, Purpose: c.Purpose, ConsentID: c.ConsentID, Traceparent: c.traceparent(0),
		Parent: parent,
	})
	if err != nil {
		c.decide("fallback", "%s could not be called (%s).", b.words(), fault.From(err).Code)
		return false
	}
	if result.Err == nil {
		result.Err = c.target.checkOutput(result.Data)
	}
	if result.Err != nil {
		c.decide("fallback", "%s gave no usable answer (%s).", b.words(), result.Err.Code).CallID = result.CallID.String()
		return false
	}
	c.decide("fallback", "%s answered.", b.words()).CallID = result.CallID.String()
	c.answer(FellBack, result.Data, nil)
	return true
}

func (g *Gateway) standIn(c *call) bool {
	policy := c.target.Manifest.Fallback
	if policy.Strategy == manifest.ReturnCached {
		if kept, age, ok := g.kept(c.resultKey(), maxStaleness); ok {
			c.decide("fallback", "Answered with this caller's result from %s ago.", age)
			c.answer(FellBack, kept.data, kept.native)
			return true
		}
		c.decide("fallback", "There is no earlier result for this caller and input.")
	}
	switch {
	case len(policy.Data) > 0:
		c.decide("fallback", "Answered with the preset fallback_data.")
		c.answer(FellBack, policy.Data, nil)
	case policy.Strategy == manifest.ReturnEmpty:
		c.decide("fallback", "Answered with an empty object.")
		c.answer(FellBack, json.RawMessage("{}"), nil)
	}
	return c.result.Outcome == FellBack
}
